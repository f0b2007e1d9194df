//! A set of file changes, with what each replaces, so that it can be repeated and reversed.

use std::ffi::OsString;
use std::path::PathBuf;

use rustix::fs::RawMode;

/// What some paths hold, and what they are to hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Revision {
    /// The name under which each file is written before it is put in place. It is kept, so that
    /// recovery can remove a draft that a killed process left.
    pub(crate) draft: String,
    /// In the order in which they are made.
    pub(crate) differences: Vec<Difference>,
    /// Whether it undoes a plan.
    pub(crate) is_reversal: bool,
}

/// One path's part in a [`Revision`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    /// Absolute, with no link among its folders.
    pub(crate) path: PathBuf,
    pub(crate) old: Content,
    pub(crate) new: Content,
}

/// What is at a path. Permissions that are not given are the usual ones.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Absent,
    /// A folder, whatever is in it, with its permissions.
    Folder(Option<RawMode>),
    /// A whole file, with its permissions.
    File(Vec<u8>, Option<RawMode>),
    /// A link, by its target.
    Link(OsString),
    /// A file's bytes from an offset on, so that appending costs only what is added.
    Tail(u64, Vec<u8>),
}

impl Content {
    /// The bytes that it holds, which are none unless it is a file.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::File(bytes, _) | Self::Tail(_, bytes) => bytes,
            Self::Absent | Self::Folder(_) | Self::Link(_) => &[],
        }
    }

    pub(crate) fn size(&self) -> u64 {
        self.bytes().len() as u64
    }

    /// Whether both are the same, permissions aside. A tail matches nothing.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Folder(_), Self::Folder(_)) => true,
            (Self::File(bytes, _), Self::File(other_bytes, _)) => bytes == other_bytes,
            (Self::Link(target), Self::Link(other_target)) => target == other_target,
            _ => false,
        }
    }
}
