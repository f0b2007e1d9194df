//! The sandboxed virtual machine that runs Synsema bytecode.

#[cfg(not(unix))]
compile_error!("the Synsema runtime needs a Unix system; on Windows, build it under WSL");

#[macro_use]
mod error;

mod builtins;
mod gate;
mod ops;
mod time;
mod value;
mod vm;
mod watch;

pub use error::{Cause, Error, Limit, Location};
#[cfg(feature = "fuzzing")]
pub use gate::net::read_url;
pub use gate::{
    Audit, AuditEntry, Confinement, EnvFile, Event, FileAction, FileChange, Gate, Host, Output,
    Profile, Protection, Read, Reveal, Spend, SpendDenial, Step, Supervisor, Transcript, Variables,
};
pub use vm::{Budgets, Outcome, Returned, call, run, run_tests};
pub use watch::{CountingAllocator, Watch};

/// What `synsema-toolbox` needs to act for a worker. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::gate::files::{Content, Difference, Revision};
    pub use crate::gate::{Judge, SPEND_CEILING_VARIABLE, is_inherited_by_commands};
}
