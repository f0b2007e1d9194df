//! Files and folders.
//!
//! Invariant: judging and acting are apart. A path becomes a [`Permit`](permit::Permit), which
//! holds the open folder that was judged, and every act starts from a permit, never from a path.
//! Every write is a [`Change`](change::Change) that a permit applies.
//!
//! A module uses only those above it, and a test holds this order:
//!
//! - `refusals`: paths that no grant opens
//! - `fault`: the wording of errors
//! - `disk`: single operations on a name in an open folder
//! - `locks`: closing a file without the loss of SQLite's locks
//! - `replace`: giving a file new content
//! - `open`: a file that is open for reading
//! - `text`: that file, decoded
//! - `stage`: the writes that a supervised run holds back
//! - `place`: where a path really leads
//! - `walk`: listing a folder, and walking a tree
//! - `change`: making a change on the disk
//! - `staging`: making a change on the stage instead
//! - `access`: who asks, and for what
//! - `protection`: what a supervisor keeps from a program
//! - `permit`: judging a path
//! - `read`: what the builtins that read call
//! - `write`: what the builtins that write call
//! - `database`: the file of a database
//! - `handover`: the staged writes, as a list for the supervisor
//! - `lasting`: the folders that kernel confinement must leave open

mod access;
mod change;
mod database;
pub(crate) mod disk;
pub(crate) mod fault;
mod handover;
#[cfg(target_os = "linux")]
mod lasting;
mod locks;
mod open;
mod permit;
mod place;
mod protection;
mod read;
mod refusals;
pub(crate) mod replace;
mod stage;
mod staging;
#[cfg(test)]
mod tests;
mod text;
mod walk;
mod write;

pub(crate) use access::Files;
pub(super) use database::{DatabaseFile, DiskCopy, Presence};
pub(super) use locks::LockKeeper;
pub(crate) use read::Info;
pub(super) use stage::Stage;
