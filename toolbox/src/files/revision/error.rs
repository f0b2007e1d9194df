//! Why a revision cannot be prepared, made or undone.

use std::io;
use std::path::{Path, PathBuf};

use synsema_runtime::internal::disk;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RevisionError {
    /// The system gave no random bytes to name a draft with.
    #[error("{0}")]
    NoDraftName(io::Error),
    /// Worded like the error of a write that a program makes itself.
    #[error("{}", disk::cannot("change", &path.to_string_lossy(), cause))]
    CannotChange { path: PathBuf, cause: io::Error },
    /// The path does not hold what the revision to be undone left there.
    #[error("{} has been changed since", .0.display())]
    ChangedSince(PathBuf),
}

impl RevisionError {
    pub(super) fn cannot_change(path: &Path, cause: io::Error) -> Self {
        Self::CannotChange { path: path.to_owned(), cause }
    }
}
