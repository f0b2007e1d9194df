//! A set of file changes, with what each replaces, so that it can be repeated and reversed.

use std::ffi::OsString;
use std::path::PathBuf;

use synsema_runtime::internal::disk::Attributes;

use super::HexDigest;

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

/// What is at a path. Attributes that are not given are those of anything new.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Absent,
    /// A folder, whatever is in it.
    Folder(Option<Attributes>),
    /// A whole file.
    File(Bytes, Option<Attributes>),
    /// A link, by its target.
    Link(OsString),
    /// A file's bytes from an offset on, so that appending costs only what is added.
    Tail(u64, Bytes),
}

impl Content {
    /// The bytes that it holds, which are none unless it is a file.
    pub(crate) fn bytes(&self) -> &Bytes {
        static NONE: Bytes = Bytes::Inline(Vec::new());
        match self {
            Self::File(bytes, _) | Self::Tail(_, bytes) => bytes,
            Self::Absent | Self::Folder(_) | Self::Link(_) => &NONE,
        }
    }
}

/// The size of the pieces in which a store keeps a file.
pub(crate) const CHUNK_BYTES: usize = 1 << 20;

/// The bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Bytes {
    Inline(Vec<u8>),
    /// Kept in the store, as chunks with these hashes, so that they need never be in memory at once.
    Chunked {
        size: u64,
        chunks: Vec<HexDigest>,
    },
}

impl Bytes {
    pub(crate) fn size(&self) -> u64 {
        match self {
            Self::Inline(bytes) => bytes.len() as u64,
            Self::Chunked { size, .. } => *size,
        }
    }
}
