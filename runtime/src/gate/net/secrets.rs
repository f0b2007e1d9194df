//! Whether the secrets in a request may go where it goes.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use synsema_bytecode::capability::{Capability, Endpoint, Use};
use synsema_bytecode::escape::visible;
use url::Host;

use super::Request;
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::audit::Origin;

impl Request {
    /// Fails if a bound secret would reach another host, or cross a network in the clear.
    pub(super) fn check_bindings(&self, builtin: &str, endpoint: &Endpoint) -> Result<()> {
        for secret in self.secrets() {
            let Some(binding) = secret.binding() else { continue };
            let shown = secret.to_string();
            let shown = visible(&shown);
            if !binding.covers(endpoint) {
                fail!("{builtin}: {shown} is bound to {binding}, and cannot go to {endpoint}");
            }
            // Plain HTTP is safe only where the bytes never leave this machine.
            if !self.is_https() && !is_loopback(self.host()) {
                fail!("{builtin}: {shown} is bound, so it goes to {endpoint} only over https");
            }
        }
        Ok(())
    }

    /// Whether every binding names a private address that the endpoint resolved to.
    pub(super) fn bindings_allow_private(&self, endpoint: &Endpoint, resolved: IpAddr) -> bool {
        let mut bindings = self.secrets().iter().filter_map(|secret| secret.binding());
        bindings.all(|binding| binding.names(endpoint, resolved))
    }
}

impl Gate {
    /// Logs the name of each secret in a request, and where it goes.
    pub(super) fn record_secrets(&self, request: &Request, endpoint: &Endpoint) -> Result<()> {
        for name in request.secrets().iter().flat_map(|secret| secret.names()) {
            let sent = Use::name(Capability::Secret, name);
            let reason = format!("→ {endpoint}");
            self.record(Origin::Program, "bound-send", &sent, Ok(&reason))?;
        }
        Ok(())
    }
}

fn is_loopback(host: &Host) -> bool {
    match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => *address == Ipv4Addr::LOCALHOST,
        Host::Ipv6(address) => *address == Ipv6Addr::LOCALHOST,
    }
}
