//! One module to a command: its flags, its help, and how its result is printed.

mod budget_flags;
pub(crate) mod caps;
pub(crate) mod check;
pub(crate) mod code_check;
mod code_flags;
pub(crate) mod compile;
pub(crate) mod completions;
pub(crate) mod disasm;
pub(crate) mod explain;
pub(crate) mod fmt;
mod host_flags;
pub(crate) mod manifest;
pub(crate) mod outline;
mod report;
pub(crate) mod run;
pub(crate) mod sha;
mod tally;
pub(crate) mod test;
pub(crate) mod tools;
mod wall_flag;
