//! How many calls a server runs at once.
//!
//! Invariant: calls that take the toolbox's lock have at most half of the permits. All but one of
//! them are only waiting, and would otherwise keep out the calls that need no lock.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task;

use crate::toolbox::Calls;

pub(super) struct CallLimiter {
    calls: Calls,
    max_calls: u32,
    all: Arc<Semaphore>,
    writers: Arc<Semaphore>,
}

/// One call's leave to run, until it is dropped.
pub(super) struct CallPermit {
    _among_all: OwnedSemaphorePermit,
    _among_writers: Option<OwnedSemaphorePermit>,
}

impl CallLimiter {
    pub(super) fn new(calls: Calls, max_calls: u32) -> Self {
        let all = Arc::new(Semaphore::new(max_calls as usize));
        let writers = Arc::new(Semaphore::new(max_calls as usize / 2));
        Self { calls, max_calls, all, writers }
    }

    /// Waits for a permit to call this tool. There is none after [`Self::close`].
    pub(super) async fn acquire(&self, tool: &str) -> Option<CallPermit> {
        let mut among_writers = None;
        if self.is_writer(tool).await {
            among_writers = Some(Arc::clone(&self.writers).acquire_owned().await.ok()?);
        }
        let among_all = Arc::clone(&self.all).acquire_owned().await.ok()?;
        Some(CallPermit { _among_all: among_all, _among_writers: among_writers })
    }

    /// Waits for the calls that are running or waiting, and refuses all later ones.
    pub(super) async fn close(&self) {
        let _writers = self.writers.acquire_many(self.max_calls / 2).await;
        let _all = self.all.acquire_many(self.max_calls).await;
        self.writers.close();
        self.all.close();
    }

    async fn is_writer(&self, tool: &str) -> bool {
        let calls = self.calls.clone();
        let tool = tool.to_owned();
        task::spawn_blocking(move || calls.would_take_lock(&tool)).await.unwrap_or(false)
    }
}
