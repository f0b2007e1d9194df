//! Reading a database whose last writer was killed, or has not yet folded in its log.
//!
//! The main file alone may hold rows that were never committed, and lack rows that were. SQLite puts
//! that right when it first reads through a connection that may write.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, ffi};

use super::session::image_of;
use crate::error::Result;
use crate::gate::database::Databases;
use crate::gate::files::{DatabaseFile, DiskCopy, fault};
use crate::watch::count_sqlite_memory;

/// Does `work`. If a killed transaction stops it, rolls that back at `recoverable` and tries again.
pub(super) fn with_recovery<T>(
    recoverable: Option<&Path>,
    mut work: impl FnMut() -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    match (work(), recoverable) {
        (Err(cause), Some(path)) if is_hot_journal(&cause) => {
            // No SQL of the program's runs on this connection, so it can only restore the last commit.
            drop(open_and_recover(path)?);
            work()
        }
        (result, _) => result,
    }
}

/// Whether a read-only connection has met the journal of a killed transaction.
pub(super) fn is_hot_journal(cause: &rusqlite::Error) -> bool {
    cause.sqlite_extended_error_code() == Some(ffi::SQLITE_READONLY_ROLLBACK)
}

fn open_and_recover(path: &Path) -> rusqlite::Result<Connection> {
    count_sqlite_memory();
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NOFOLLOW;
    // The message of a failure would quote where a link leads.
    let connection = Connection::open_with_flags(path, flags)
        .map_err(|_| rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CANTOPEN), None))?;
    connection.query_row("PRAGMA schema_version", [], |_| Ok(()))?;
    Ok(connection)
}

impl Databases<'_> {
    /// The bytes of a database on the disk as of its last commit. Its own files stay as they are.
    pub(super) fn committed_image(&self, file: &DatabaseFile) -> Result<Vec<u8>> {
        let DiskCopy { main, companions } = self.files.copy_database(file)?;
        if companions.is_empty() {
            return Ok(main);
        }
        let failed = |cause| fault::cannot("copy database", file.path(), &cause);
        let owner_only = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().permissions(owner_only).tempdir().map_err(failed)?;
        // SQLite is told to follow no link, and the system's temporary folder may lie behind one.
        let real_folder = folder.path().canonicalize().map_err(failed)?;
        let copy = real_folder.join("copy");
        fs::write(&copy, main).map_err(failed)?;
        for (ending, bytes) in companions {
            fs::write(real_folder.join(format!("copy{ending}")), bytes).map_err(failed)?;
        }
        let mut connection = open_and_recover(&copy).map_err(|cause| self.failed(cause))?;
        image_of(&mut connection).map_err(|cause| self.failed(cause))
    }
}
