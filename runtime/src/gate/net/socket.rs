//! TCP for ureq. Its own blocks the thread, where this blocks only the fiber that waits.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use socket2::{Domain, Socket, Type};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport,
};

use crate::gate::fiber::{Interest, Wait};

/// Room for a TLS record. Under TLS, the buffer that must hold a whole head is in the layer above.
const RECORD_BUFFER_BYTES: usize = 32 << 10;

#[derive(Debug)]
pub(super) struct SocketConnector;

impl Connector for SocketConnector {
    type Out = SocketTransport;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<SocketTransport>, ureq::Error> {
        let stream = connect_to_any(&details.addrs, *details.timeout.after)
            .map_err(|fault| to_error(fault, details.timeout))?;
        stream.set_nodelay(details.config.no_delay())?;
        let buffers = if details.needs_tls() {
            LazyBuffers::new(RECORD_BUFFER_BYTES, RECORD_BUFFER_BYTES)
        } else {
            let config = details.config;
            LazyBuffers::new(config.input_buffer_size(), config.output_buffer_size())
        };
        Ok(Some(SocketTransport { stream, buffers }))
    }
}

/// Tries the addresses in order, and gives the last one's fault if none answers.
fn connect_to_any(addresses: &[SocketAddr], timeout: Duration) -> io::Result<TcpStream> {
    let started = Instant::now();
    let mut outcome = Err(ErrorKind::ConnectionRefused.into());
    for (position, &address) in addresses.iter().enumerate() {
        let time_left = timeout.saturating_sub(started.elapsed());
        // An address that stays silent must leave time for those after it.
        let is_last = position + 1 == addresses.len();
        outcome = connect(address, if is_last { time_left } else { time_left / 2 });
        if !outcome.as_ref().is_err_and(concerns_one_address) {
            break;
        }
    }
    outcome
}

fn connect(address: SocketAddr, timeout: Duration) -> io::Result<TcpStream> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    socket.set_nonblocking(true)?;
    match socket.connect(&address.into()) {
        Err(fault) if fault.raw_os_error() == Some(libc::EINPROGRESS) => {
            Wait::new([Interest::write(&socket)], timeout).until_ready()?;
        }
        connected => connected?,
    }
    match socket.take_error()? {
        Some(fault) => Err(fault),
        None => Ok(socket.into()),
    }
}

fn concerns_one_address(fault: &io::Error) -> bool {
    matches!(
        fault.kind(),
        ErrorKind::AddrNotAvailable
            | ErrorKind::ConnectionRefused
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkDown
            | ErrorKind::NetworkUnreachable
            | ErrorKind::TimedOut
    )
}

#[derive(Debug)]
pub(super) struct SocketTransport {
    stream: TcpStream,
    buffers: LazyBuffers,
}

impl Transport for SocketTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        let mut stream = &self.stream;
        let room = Wait::new([Interest::write(&self.stream)], *timeout.after);
        let mut rest = self.buffers.output().get(..amount).unwrap_or_default();
        while !rest.is_empty() {
            let written = retry(&room, || stream.write(rest));
            let written = written.map_err(|fault| to_error(fault, timeout))?;
            rest = rest.get(written..).unwrap_or_default();
        }
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        let mut stream = &self.stream;
        let input = Wait::new([Interest::read(&self.stream)], *timeout.after);
        let count = retry(&input, || stream.read(self.buffers.input_append_buf()));
        let count = count.map_err(|fault| to_error(fault, timeout))?;
        self.buffers.input_appended(count);
        Ok(count > 0)
    }

    /// ureq asks this before it uses a connection again, which is never wanted.
    fn is_open(&mut self) -> bool {
        false
    }
}

/// Repeats a read or a write until the socket is ready for it.
fn retry(wait: &Wait, mut attempt: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        // This comes first, so that a peer which is always ready cannot outlast the timeout.
        if wait.is_late() {
            return Err(ErrorKind::TimedOut.into());
        }
        match attempt() {
            Err(fault) if fault.kind() == ErrorKind::WouldBlock => wait.block()?,
            outcome => return outcome,
        }
    }
}

fn to_error(fault: io::Error, timeout: NextTimeout) -> ureq::Error {
    match fault.kind() {
        ErrorKind::TimedOut => ureq::Error::Timeout(timeout.reason),
        _ => fault.into(),
    }
}
