//! What is at a path.

use std::ffi::OsString;

use rustix::fs::RawMode;
use serde::{Deserialize, Serialize};

/// What is at a path. Permissions that are not given are the system's defaults.
///
/// This is a stored format: see the [parent module](super).
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// Nothing.
    Absent,
    /// A folder, whatever is in it.
    Folder(Option<RawMode>),
    /// A whole file.
    File(#[serde(with = "serde_bytes")] Vec<u8>, Option<RawMode>),
    /// A link, by its target.
    Link(OsString),
    /// A file's bytes from an offset on, so that appending costs only what is added.
    Tail(u64, #[serde(with = "serde_bytes")] Vec<u8>),
}

impl Content {
    /// How many bytes of a file it holds.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::File(bytes, _) | Self::Tail(_, bytes) => bytes.len() as u64,
            Self::Absent | Self::Folder(_) | Self::Link(_) => 0,
        }
    }

    /// Whether both are the same, permissions aside. A tail matches nothing.
    pub(super) fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Folder(_), Self::Folder(_)) => true,
            (Self::File(bytes, _), Self::File(other_bytes, _)) => bytes == other_bytes,
            (Self::Link(target), Self::Link(other_target)) => target == other_target,
            _ => false,
        }
    }
}
