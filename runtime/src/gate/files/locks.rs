//! Keeping the locks that SQLite holds on a database's files.
//!
//! A POSIX lock belongs to the process, which loses it on closing any handle on that file. Another
//! program then takes the database to be unused, and may delete a log that still gets commits.
//!
//! Invariant: a [`Handle`] on a file of an open database is not closed before that database is. A
//! file is known by its inode, whatever name led to it, and the record is one for the whole process,
//! as the locks are.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::mem;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustix::fs::{self, AtFlags, OFlags, Stat};
use rustix::io::Errno;

use super::disk;

/// What SQLite adds to a database's name for the files that it keeps beside it.
pub(super) const COMPANIONS: [&str; 3] = ["-journal", "-wal", "-shm"];

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { databases: Vec::new(), parked: Vec::new() });

struct Registry {
    databases: Vec<Arc<Database>>,
    /// Handles that nobody is using, and that may not be closed yet.
    parked: Vec<Parked>,
}

struct Database {
    path: PathBuf,
    status: Stat,
}

struct Parked {
    file: File,
    status: Stat,
    access: OFlags,
}

/// An open regular file, which can be dropped without the loss of a lock.
pub(super) struct Handle {
    /// Taken only when the handle is dropped.
    file: Option<File>,
    access: OFlags,
}

impl Handle {
    /// As [`disk::open_file`].
    pub(super) fn open(parent: impl AsFd, name: &OsStr, access: OFlags) -> io::Result<Self> {
        // Without reuse, a loop that reads a database's file would run out of descriptors.
        let parked = registry().take_parked(&parent, name, access);
        let Some(file) = parked else {
            return Ok(Self { file: Some(disk::open_file(parent, name, access)?), access });
        };
        let handle = Self { file: Some(file), access };
        (&handle).rewind()?;
        Ok(handle)
    }

    fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or(Errno::BADF.into())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some(file) = self.file.take() {
            registry().close_or_park(file, self.access);
        }
    }
}

impl Read for &Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file()?.read(buffer)
    }

    /// A file knows its size, and so allocates once.
    fn read_to_end(&mut self, bytes: &mut Vec<u8>) -> io::Result<usize> {
        self.file()?.read_to_end(bytes)
    }
}

impl Seek for &Handle {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(position)
    }
}

impl Write for Handle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file()?.flush()
    }
}

/// Marks a database as open. Make it before the connection, and drop it after.
pub(in crate::gate) struct LockKeeper(Arc<Database>);

impl LockKeeper {
    pub(super) fn new(path: &Path) -> io::Result<Self> {
        let database = Arc::new(Database { path: path.to_owned(), status: fs::lstat(path)? });
        let mut registry = registry();
        // SQLite keeps its locks when it closes a second connection to one database. It does not
        // know when the file that it closes is another database's companion.
        for other in &registry.databases {
            if other.has_companion(&database.status) || database.has_companion(&other.status) {
                let cause = "it shares a -journal, -wal or -shm file with an open database";
                return Err(io::Error::other(cause));
            }
        }
        registry.databases.push(Arc::clone(&database));
        Ok(Self(database))
    }
}

impl Drop for LockKeeper {
    fn drop(&mut self) {
        let mut registry = registry();
        registry.databases.retain(|database| !Arc::ptr_eq(database, &self.0));
        for Parked { file, access, .. } in mem::take(&mut registry.parked) {
            registry.close_or_park(file, access);
        }
    }
}

impl Registry {
    fn close_or_park(&mut self, file: File, access: OFlags) {
        if self.databases.is_empty() {
            return;
        }
        // A file that cannot be examined is on a disk that has gone, and its locks with it.
        let Ok(status) = fs::fstat(&file) else { return };
        if self.databases.iter().any(|database| database.may_lock(&status)) {
            self.parked.push(Parked { file, status, access });
        }
    }

    fn take_parked(&mut self, parent: impl AsFd, name: &OsStr, access: OFlags) -> Option<File> {
        if self.parked.is_empty() {
            return None;
        }
        let wanted = fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
        let fits = |parked: &Parked| parked.access == access && is_same(&parked.status, &wanted);
        let position = self.parked.iter().position(fits)?;
        Some(self.parked.swap_remove(position).file)
    }
}

impl Database {
    /// SQLite locks the main file and the log's index, and never the journal or the log.
    fn may_lock(&self, file: &Stat) -> bool {
        is_same(&self.status, file) || self.is_companion("-shm", file)
    }

    fn has_companion(&self, file: &Stat) -> bool {
        COMPANIONS.iter().any(|ending| self.is_companion(ending, file))
    }

    /// Companions come and go while a database is open, so they are looked up each time.
    fn is_companion(&self, ending: &str, file: &Stat) -> bool {
        let mut path = self.path.clone().into_os_string();
        path.push(ending);
        fs::lstat(path).is_ok_and(|companion| is_same(&companion, file))
    }
}

fn is_same(one: &Stat, other: &Stat) -> bool {
    one.st_dev == other.st_dev && one.st_ino == other.st_ino
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}
