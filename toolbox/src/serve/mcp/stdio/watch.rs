//! Noticing that the list of tools has changed.
//!
//! Invariant: this decides only when a client is notified, and never what is listed or run.

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use tokio::sync::watch;

use super::transport::InputEnd;
use crate::model::HexDigest;
use crate::toolbox::Calls;

/// The bytes are hashed, as for a call: file events would miss an approval, and network folders.
const INTERVAL: Duration = Duration::from_millis(500);

/// One listener's view of the changes.
#[derive(Clone)]
pub(super) struct Watch {
    /// Its thread owns it, so that listeners are released when the input ends.
    poller: Weak<Poller>,
    changes: watch::Receiver<Option<HexDigest>>,
}

impl Watch {
    pub(super) fn start(calls: Calls, input_end: InputEnd) -> io::Result<Self> {
        let (digest, changes) = watch::channel(calls.approved_digest());
        let poller = Arc::new(Poller { calls, digest });
        let watch = Self { poller: Arc::downgrade(&poller), changes };
        thread::Builder::new().spawn(move || {
            while input_end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                poller.poll();
            }
        })?;
        Ok(watch)
    }

    /// Waits for a change. It is false once the input has ended.
    pub(super) async fn changed(&mut self) -> bool {
        self.changes.changed().await.is_ok()
    }

    /// For a listing, which may show a state that comes and goes between two regular polls.
    pub(super) fn poll_now(&self) {
        if let Some(poller) = self.poller.upgrade() {
            poller.poll();
        }
    }
}

struct Poller {
    calls: Calls,
    digest: watch::Sender<Option<HexDigest>>,
}

impl Poller {
    /// The list of tools follows from the approved digest, which needs no compiling.
    fn poll(&self) {
        let current = self.calls.approved_digest();
        self.digest.send_if_modified(|last| {
            let is_changed = *last != current;
            *last = current;
            is_changed
        });
    }
}
