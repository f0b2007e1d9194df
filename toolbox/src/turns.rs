//! How many calls a server runs at once.
//!
//! Invariant: calls that take the toolbox's lock have at most half of the turns. All but one of
//! them are only waiting, and would otherwise keep out the calls that need no lock.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task;

use crate::Toolbox;
use crate::call::takes_lock;

pub(crate) struct Turns {
    toolbox: Toolbox,
    count: u32,
    all: Arc<Semaphore>,
    for_writers: Arc<Semaphore>,
}

/// One call's leave to run, until it is dropped.
pub(crate) struct Turn {
    _of_all: OwnedSemaphorePermit,
    _of_writers: Option<OwnedSemaphorePermit>,
}

impl Turns {
    pub(crate) fn new(toolbox: Toolbox, count: u32) -> Self {
        let [all, for_writers] = [count, count / 2].map(|it| Arc::new(Semaphore::new(it as usize)));
        Self { toolbox, count, all, for_writers }
    }

    /// Waits for a turn to call this tool. There is none after [`Self::close`].
    pub(crate) async fn take(&self, tool: &str) -> Option<Turn> {
        let _of_writers = if self.is_writer(tool).await {
            Some(Arc::clone(&self.for_writers).acquire_owned().await.ok()?)
        } else {
            None
        };
        Some(Turn { _of_all: Arc::clone(&self.all).acquire_owned().await.ok()?, _of_writers })
    }

    /// Waits for the calls that are running or waiting, and refuses all later ones.
    pub(crate) async fn close(&self) {
        let _writers = self.for_writers.acquire_many(self.count / 2).await;
        let _all = self.all.acquire_many(self.count).await;
        self.for_writers.close();
        self.all.close();
    }

    /// This only picks a queue. Whatever is wrong with the tool or the store, the call will say.
    async fn is_writer(&self, tool: &str) -> bool {
        let (toolbox, tool) = (self.toolbox.clone(), tool.to_owned());
        let approved = task::spawn_blocking(move || toolbox.approved_tool(&tool)).await;
        matches!(approved, Ok(Ok(Some(tool))) if tool.ceiling().is_some_and(takes_lock))
    }
}
