//! This machine's disk: the queue in which calls wait for each other, the journal through which files
//! are written, and what a call has read.
//!
//! Invariant: nothing here judges. It is handed only changes that have been allowed.

mod archive;
mod beside;
mod journal;
mod lock;
mod queue;
pub(crate) mod read_set;
pub(crate) mod revision;
mod room;
mod secrets;
#[cfg(test)]
mod tests;
mod write_log;

pub(crate) use archive::ArchiveFile;
pub(crate) use beside::store_files;
pub(crate) use journal::{Journal, Writer, redactor_for_plan};
pub(crate) use queue::{Claim, Queue, Ticket};
pub(crate) use secrets::read_secrets;
pub(crate) use write_log::{Position, WriteLog};
