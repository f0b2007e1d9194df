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
pub use gate::files::{Content, Difference, Revision};
#[cfg(feature = "fuzzing")]
pub use gate::net::read_url;
pub use gate::{
    Audit, AuditEntry, Confinement, EnvFile, Event, FileAction, FileChange, Gate, Host, Judge,
    Output, Profile, Protection, Read, Reveal, SPEND_CEILING_VARIABLE, Spend, SpendDenial, Step,
    Supervisor, Transcript, Variables, is_inherited_by_commands,
};
pub use vm::{Budgets, Outcome, Returned, call, run, run_tests};
pub use watch::{CountingAllocator, Watch};
