//! What keeps a folder from being a toolbox, and the limits among that.

use std::path::Path;

// These three are Lampson's limits too.
pub(super) const MAX_FILE_BYTES: usize = 1_000_000;
pub(super) const MAX_TOTAL_BYTES: usize = 5_000_000;
pub(super) const MAX_SOURCES: usize = 500;

/// The most files and folders that tools may bring a toolbox to. Each call lists them all.
pub(crate) const MAX_WRITTEN_ENTRIES: usize = 200_000;

/// The most that are listed. It leaves room for what others add, such as a database's journal, so that
/// a tool's own write is refused well before every tool stops.
pub(super) const MAX_ENTRIES: usize = 250_000;

/// Why a folder can be neither approved nor run. Paths start at the toolbox.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// The folder's own name is a symbolic link.
    #[error("the toolbox's folder is a link; name the real folder with `--dir`")]
    LinkedFolder,
    /// It holds a symbolic link that leads outside it.
    #[error("`{0}` is a link that leads outside the toolbox; remove it, or copy its target in")]
    Link(String),
    /// A covered file or a folder cannot be read.
    #[error("`{path}` is unreadable: {cause}")]
    Unreadable {
        /// Which one.
        path: String,
        /// Why not.
        cause: String,
    },
    /// One covered file is too large.
    #[error("`{0}` is too big: it has over {MAX_FILE_BYTES} bytes")]
    FileTooBig(String),
    /// The covered files are too large together.
    #[error("the toolbox is too big: its covered files have over {MAX_TOTAL_BYTES} bytes")]
    TooManyBytes,
    /// There are too many sources.
    #[error("the toolbox is too big: it has over {MAX_SOURCES} `.syn` files")]
    TooManySources,
    /// There are too many entries, data included.
    #[error(
        "the toolbox is too big: it has over {MAX_ENTRIES} files and folders; move data out of it"
    )]
    TooManyEntries,
}

impl Obstacle {
    pub(crate) fn may_hide(&self, file: &str) -> bool {
        match self {
            Self::LinkedFolder => false,
            Self::Link(path) | Self::Unreadable { path, .. } | Self::FileTooBig(path) => {
                path == "." || Path::new(file).starts_with(path)
            }
            Self::TooManyBytes | Self::TooManySources | Self::TooManyEntries => true,
        }
    }
}
