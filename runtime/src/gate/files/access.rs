//! Who asks for the file system, and for what.

use std::io;
use std::path::Path;

use synsema_bytecode::capability::Capability;

use super::place::{LastLink, Place};
use crate::error::Result;
use crate::gate::Gate;

/// The file system, as one call of a builtin may use it.
pub(crate) struct Files<'a> {
    pub(super) gate: &'a Gate,
    /// Who asks, for the audit stream.
    pub(super) builtin: &'static str,
}

impl<'a> Files<'a> {
    /// Fails if the host gives the program no file system.
    pub(crate) fn new(gate: &'a Gate, builtin: &'static str) -> Result<Self> {
        gate.require_native(builtin)?;
        Ok(Self { gate, builtin })
    }

    /// Follows an absolute path as this run sees the disk. Nothing is judged.
    pub(super) fn find(&self, path: &Path, last_link: LastLink) -> io::Result<Place<'a>> {
        Place::find(path, last_link, &self.gate.stage)
    }
}

/// What a path is wanted for.
#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    Write,
    ReadDatabase,
    WriteDatabase,
    /// Reading a database where only `db.read` is granted.
    QueryDatabase,
}

impl Access {
    pub(super) fn capability(self) -> Capability {
        match self {
            Self::Read => Capability::FileRead,
            Self::Write => Capability::FileWrite,
            Self::ReadDatabase | Self::WriteDatabase => Capability::Db,
            Self::QueryDatabase => Capability::DbRead,
        }
    }

    /// A database that may be written may be queried too.
    pub(super) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadDatabase | Self::WriteDatabase | Self::QueryDatabase)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteDatabase)
    }
}
