//! From a host to its addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use synsema_bytecode::capability::is_localhost;
use url::Host;

use super::Failure;
use crate::gate::fiber::{Interest, Wait};

/// Asks for the addresses of a name. It may block for any length of time.
pub(super) type Lookup = Arc<dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync>;

pub(super) fn system_lookup(name: &str) -> io::Result<Vec<IpAddr>> {
    keep_to_linked_name_services();
    Ok((name, 0).to_socket_addrs()?.map(|address| address.ip()).collect())
}

/// Only glibc loads name services as it runs.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn keep_to_linked_name_services() {}

/// A statically linked glibc holds the hosts file and DNS. It would load any other service that
/// `nsswitch.conf` names, and one from a later glibc can crash it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "only the C library can be told which services to use")]
pub fn keep_to_linked_name_services() {
    use std::ffi::{c_char, c_int};
    use std::sync::Once;

    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    static CONFIGURED: Once = Once::new();
    // SAFETY: both texts are static and end in NUL, and every look-up waits for this to finish.
    CONFIGURED.call_once(|| unsafe {
        let has_dynamic_loader = libc::getauxval(libc::AT_BASE) != 0;
        if !has_dynamic_loader {
            __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr());
        }
    });
}

/// Makes one look-up at most, and none for an address or a name under `localhost`.
pub(super) fn addresses(
    host: &Host,
    lookup: &Lookup,
    timeout: Duration,
) -> Result<Vec<IpAddr>, Failure> {
    let name = match host {
        Host::Ipv4(address) => return Ok(vec![(*address).into()]),
        Host::Ipv6(address) => return Ok(vec![(*address).into()]),
        Host::Domain(name) => name,
    };
    // These names are loopback by RFC 6761, whatever a name server would say.
    if is_localhost(name) {
        return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]);
    }
    look_up(name, lookup, timeout)
}

fn look_up(name: &str, lookup: &Lookup, timeout: Duration) -> Result<Vec<IpAddr>, Failure> {
    let unresolved = |cause| Failure::Unresolved(name.to_owned(), cause);

    // The system's look-up cannot be given a deadline, so a thread waits for it.
    let (sender, receiver) = mpsc::sync_channel(1);
    // A fiber can wait for a pipe to close, but not for a channel.
    let (finished, unfinished) = io::pipe().map_err(unresolved)?;
    let lookup = Arc::clone(lookup);
    let owned_name = name.to_owned();
    let ask = move || {
        // After a timeout nobody is listening, and the answer is dropped.
        _ = sender.send(lookup(&owned_name));
        drop(unfinished);
    };
    thread::Builder::new().spawn(ask).map_err(unresolved)?;

    match Wait::new([Interest::read(&finished)], timeout).until_ready() {
        Err(fault) if fault.kind() == io::ErrorKind::TimedOut => return Err(Failure::TimedOut),
        waited => waited.map_err(unresolved)?,
    }
    let answer = receiver.try_recv().map_err(|fault| unresolved(io::Error::other(fault)))?;
    let addresses = answer.map_err(unresolved)?;
    if addresses.is_empty() {
        return Err(unresolved(io::ErrorKind::NotFound.into()));
    }
    Ok(addresses)
}
