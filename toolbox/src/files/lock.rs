//! The lock that those who change a toolbox's data take turns on.
//!
//! Invariant: it belongs to an open file, so it keeps out other threads as well as other processes,
//! and the system releases it when its holder dies.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Held until it is dropped.
#[must_use]
pub(crate) struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock in this file.
    pub(super) fn wait(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        file.lock()?;
        Ok(Self { _file: file })
    }

    /// The lock, unless someone holds it.
    pub(super) fn if_free(path: &Path) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).mode(0o600).open(path)
}
