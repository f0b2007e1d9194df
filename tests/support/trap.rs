//! A port that a case must never connect to.
//!
//! Each case sets its own trap, so that cases can run side by side and the right one is blamed.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::Result;

/// Listeners that nothing should reach.
pub struct Trap {
    port: u16,
    listeners: [TcpListener; 2],
}

impl Trap {
    /// Listens on one port of both 127.0.0.1 and 127.0.0.2.
    pub fn set() -> Result<Self> {
        loop {
            let first = TcpListener::bind("127.0.0.1:0")?;
            let port = first.local_addr()?.port();
            // A port that is free on one address may be taken on the other.
            let second = match TcpListener::bind(("127.0.0.2", port)) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => continue,
                bound => bound?,
            };
            first.set_nonblocking(true)?;
            second.set_nonblocking(true)?;
            return Ok(Self { port, listeners: [first, second] });
        }
    }

    /// The port on both addresses.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Whether anything connected.
    ///
    /// The kernel queues a connection until it is accepted, so one look after the run is enough.
    pub fn is_sprung(&self) -> bool {
        self.listeners.iter().any(|listener| listener.accept().is_ok())
    }
}
