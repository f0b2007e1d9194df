//! Asking the server to stop a statement, over a connection of its own.
//!
//! Invariant: sending a request neither allocates nor locks, so a process can do it on its way out of a
//! signal handler or an allocation.

use std::cell::Cell;
use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::BytesMut;
use postgres_protocol::message::backend::BackendKeyDataBody;
use postgres_protocol::message::frontend;

/// A process that has passed its budget must still end promptly.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(500);

thread_local! {
    static RUNNING: Cell<Option<CancelRequest>> = const { Cell::new(None) };
    /// Set only while `RUNNING` is whole, since a signal may come in the middle of writing that.
    static IS_RUNNING: AtomicBool = const { AtomicBool::new(false) };
}

#[derive(Clone, Copy)]
pub(super) struct CancelRequest {
    address: SocketAddr,
    message: [u8; 16],
}

impl CancelRequest {
    pub(super) fn new(address: SocketAddr, key: &BackendKeyDataBody) -> Option<Self> {
        let mut message = BytesMut::new();
        frontend::cancel_request(key.process_id(), key.secret_key(), &mut message);
        Some(Self { address, message: (*message).try_into().ok()? })
    }

    /// The server never answers, so there is nothing to do about a failure.
    pub(super) fn send(&self) {
        if let Ok(mut socket) = TcpStream::connect_timeout(&self.address, CONNECT_TIMEOUT) {
            _ = socket.write_all(&self.message);
        }
    }
}

/// Says which statement this thread is waiting for, if any.
pub(super) fn set_running(request: Option<CancelRequest>) {
    IS_RUNNING.with(|flag| flag.store(false, Ordering::SeqCst));
    RUNNING.set(request);
    IS_RUNNING.with(|flag| flag.store(request.is_some(), Ordering::SeqCst));
}

/// Stops the statement that this thread is waiting for, as the process is about to end.
pub(crate) fn cancel_running_statement() {
    if IS_RUNNING.with(|flag| flag.load(Ordering::SeqCst))
        && let Some(request) = RUNNING.get()
    {
        request.send();
    }
}
