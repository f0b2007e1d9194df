//! The sandboxed virtual machine that runs Synsema bytecode.

#[macro_use]
mod error;

mod builtins;
mod ops;
mod value;
mod vm;

pub use error::{Cause, Error, Limit, Location};
