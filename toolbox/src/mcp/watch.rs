//! Noticing that the list of tools has changed.
//!
//! Invariant: this decides only when a client is notified, and never what is listed or run.

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use tokio::sync::watch;

use super::stdio::InputEnd;
use crate::Toolbox;
use crate::store::Store;

/// The bytes are hashed, as for a call: file events would miss an approval, and network folders.
const INTERVAL: Duration = Duration::from_millis(500);

/// One listener's view of the changes.
#[derive(Clone)]
pub(super) struct Watch {
    /// Its thread owns it, so that listeners are released when the input ends.
    lookout: Weak<Lookout>,
    changes: watch::Receiver<Option<String>>,
}

impl Watch {
    pub(super) fn start(toolbox: Toolbox, input_end: InputEnd) -> io::Result<Self> {
        let (digest, changes) = watch::channel(approved_digest(&toolbox));
        let lookout = Arc::new(Lookout { toolbox, digest });
        let watch = Self { lookout: Arc::downgrade(&lookout), changes };
        thread::Builder::new().spawn(move || {
            while input_end.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                lookout.look();
            }
        })?;
        Ok(watch)
    }

    /// Waits for a change. It is false once the input has ended.
    pub(super) async fn changed(&mut self) -> bool {
        self.changes.changed().await.is_ok()
    }

    /// For a listing, which may show a state that comes and goes between two regular looks.
    pub(super) fn look_now(&self) {
        if let Some(lookout) = self.lookout.upgrade() {
            lookout.look();
        }
    }
}

struct Lookout {
    toolbox: Toolbox,
    digest: watch::Sender<Option<String>>,
}

impl Lookout {
    fn look(&self) {
        let now = approved_digest(&self.toolbox);
        self.digest.send_if_modified(|last| std::mem::replace(last, now) != *last);
    }
}

/// The digest, if it is the approved one. The list follows from it, and it needs no compiling.
fn approved_digest(toolbox: &Toolbox) -> Option<String> {
    let approval = Store::open_as_it_is(toolbox.root()).ok()??.approval().ok()??;
    let snapshot = toolbox.snapshot();
    approval.covers(&snapshot).then_some(approval.digest)
}
