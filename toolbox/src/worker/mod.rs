//! The process in which one call runs, and the parent's end of it.
//!
//! Invariant: a worker knows only what its parent sends it. It opens no store, reads no variable of
//! its own and changes no file, and the kernel holds it to that.

mod child;
mod pipe;
mod process;
mod program;
mod protected;
mod protocol;
mod rehearsal;
#[cfg(target_os = "linux")]
mod warm;

use std::panic::RefUnwindSafe;
use std::time::Duration;

pub use child::serve_call;
pub(crate) use process::ProcessLauncher;
pub(crate) use program::this_executable;
pub(crate) use protected::Protected;
pub(crate) use protocol::{Job, Message, Reads};
pub(crate) use rehearsal::rehearsal_host;
#[cfg(target_os = "linux")]
pub(crate) use warm::WarmProcesses;

use crate::model::CallError;

/// The hidden subcommand with which the binary becomes a worker: `synsema worker`.
pub const WORKER_COMMAND: &str = "worker";

/// Only Linux has warm processes. Elsewhere the program is started again for each call.
#[cfg(not(target_os = "linux"))]
#[derive(Default)]
pub(crate) struct WarmProcesses;

/// What starts workers.
pub(crate) trait Launcher: Send + Sync + RefUnwindSafe {
    /// A new worker, which has been given this job and has seen no other.
    fn launch(&self, job: &Job) -> Result<Box<dyn Worker>, CallError>;
}

/// A running worker, as its parent sees it. Nothing that it says is trusted. Dropping it kills it.
pub(crate) trait Worker {
    /// Waits for at most this long, and tells whether [`Self::receive`] now has something to say.
    fn is_ready_within(&mut self, time: Duration) -> bool;

    /// Its next message. It fails if the worker has died, is late or sends something else.
    fn receive(&mut self) -> Result<Message, CallError>;

    /// Lets it go on after a message that [awaits leave](Message::awaits_leave). There is no
    /// refusal: a worker that may not go on is dropped, so no `try` can carry on.
    fn allow(&mut self) -> Result<(), CallError>;

    /// Answers a [`Message::WayOut`].
    fn rule(&mut self, is_held: bool) -> Result<(), CallError>;
}
