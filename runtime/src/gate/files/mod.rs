//! Files and folders.
//!
//! Invariant: judging and acting are apart. A path becomes a [`Permit`](permit::Permit), which
//! holds the open folder that was judged, and every act starts from a permit, never from a path.
//! Every write is a [`Change`](change::Change) that a permit applies.

mod change;
mod fault;
#[cfg(target_os = "linux")]
mod lasting;
mod open;
mod permit;
mod place;
mod read;
mod refusals;
#[cfg(test)]
mod tests;
mod walk;
mod write;

pub(crate) use open::OpenFile;
pub(crate) use read::Info;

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
}
