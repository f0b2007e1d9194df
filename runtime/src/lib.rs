//! The sandboxed virtual machine that runs Synsema bytecode.

#[macro_use]
mod error;

mod builtins;
mod gate;
mod ops;
mod value;
mod vm;

pub use error::{Cause, Error, Limit, Location};
pub use gate::{Audit, AuditEntry, EnvFile, Gate, Host, Output, Profile, Variables};
pub use vm::{Budgets, Outcome, run, run_tests};
