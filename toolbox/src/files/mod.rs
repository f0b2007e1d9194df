//! This machine's disk: the toolbox's lock, the journal through which files are written, and the
//! hashes of what a call read.
//!
//! Invariant: nothing here judges. It is handed only changes that have been allowed.

mod journal;
mod lock;
pub(crate) mod read_set;
pub(crate) mod revision;
mod room;
#[cfg(test)]
mod tests;

pub(crate) use journal::{Journal, redactor_for_plan};
pub(crate) use lock::Lock;
