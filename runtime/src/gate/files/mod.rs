//! Files and folders.
//!
//! Invariant: judging and acting are apart. A path becomes a [`Permit`](permit::Permit), which
//! holds the open folder that was judged, and every act starts from a permit, never from a path.
//! Every write is a [`Change`](change::Change) that a permit applies.

mod change;
mod database;
pub(crate) mod disk;
pub(crate) mod fault;
#[cfg(target_os = "linux")]
mod lasting;
mod open;
mod permit;
mod place;
mod protection;
mod read;
mod refusals;
mod stage;
#[cfg(test)]
mod tests;
mod walk;
mod write;

use std::io;
use std::path::Path;

pub(super) use database::{DatabaseFile, Presence};
pub(crate) use open::OpenFile;
pub(crate) use read::Info;
pub(super) use stage::Stage;

use self::place::{LastLink, Place};
use super::Gate;
use crate::error::Result;

/// The file system, as one call of a builtin may use it.
pub(crate) struct Files<'a> {
    gate: &'a Gate,
    /// Who asks, for the audit stream.
    builtin: &'static str,
}

impl<'a> Files<'a> {
    /// Fails if the host gives the program no file system.
    pub(crate) fn new(gate: &'a Gate, builtin: &'static str) -> Result<Self> {
        gate.require_native(builtin)?;
        Ok(Self { gate, builtin })
    }

    fn find(&self, path: &Path, last_link: LastLink) -> io::Result<Place<'a>> {
        Place::find(path, last_link, &self.gate.stage)
    }
}
