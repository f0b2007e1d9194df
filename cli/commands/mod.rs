//! One module to a command: its flags, its help, and how its result is printed.

pub(crate) mod check;
mod code_flags;
mod host_flags;
pub(crate) mod outline;
pub(crate) mod run;
pub(crate) mod sha;
pub(crate) mod test;
