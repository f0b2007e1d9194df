//! How many calls a server takes on, and how long they may wait.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// How many tools run at once, each in a process with its own memory budget.
pub(super) const MAX_RUNNING_CALLS: usize = 32;

/// How many calls run or wait for their turn, each on a thread.
pub(super) const MAX_OPEN_CALLS: u32 = 256;

/// The limit on all of one call's waiting: for a thread, its turn, a lock and the store.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(30);

/// The calls that have a thread.
pub(super) struct OpenCalls(Arc<Semaphore>);

/// One call's thread, until this is dropped.
pub(super) struct Opening {
    _permit: OwnedSemaphorePermit,
    /// What is left of [`MAX_WAIT`].
    pub(super) time_left: Duration,
}

impl OpenCalls {
    pub(super) fn new() -> Self {
        Self(Arc::new(Semaphore::new(MAX_OPEN_CALLS as usize)))
    }

    /// Waits for room for one more. There is none after [`MAX_WAIT`], or after [`Self::close`].
    pub(super) async fn open(&self) -> Option<Opening> {
        let started = tokio::time::Instant::now();
        let permit = tokio::time::timeout(MAX_WAIT, Arc::clone(&self.0).acquire_owned()).await;
        Some(Opening {
            _permit: permit.ok()?.ok()?,
            time_left: MAX_WAIT.saturating_sub(started.elapsed()),
        })
    }

    /// Waits for the calls that are open, and refuses all later ones.
    pub(super) async fn close(&self) {
        let _all = self.0.acquire_many(MAX_OPEN_CALLS).await;
        self.0.close();
    }
}
