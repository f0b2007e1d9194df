//! The file of a database.
//!
//! SQLite opens files by name, so this is the one place where a judged path leaves the gate's
//! handles. It leaves with no link in it, and SQLite is told to follow none.

use std::io::ErrorKind::{InvalidFilename, NotFound};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use rustix::io::Errno;
use synsema_bytecode::capability::{Capability, NormalPath, Use};
use xxhash_rust::xxh3::xxh3_128;

use super::access::{Access, Files};
use super::change::Change;
use super::locks::{COMPANIONS, Handle, LockKeeper};
use super::permit::Permit;
use super::place::{LastLink, Place};
use super::{disk, fault, staging};
use crate::error::Result;

/// How often a copy is begun of a database that another program is writing.
const COPY_ATTEMPTS: usize = 10;

/// A database's path that has been judged.
#[derive(Clone)]
pub(in crate::gate) struct DatabaseFile {
    written: NormalPath,
    real: PathBuf,
    is_writable: bool,
}

/// Where the bytes of a database are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gate) enum Presence {
    Missing,
    Staged,
    OnDisk,
}

/// The files of a database at one moment.
pub(in crate::gate) struct DiskCopy {
    pub(in crate::gate) main: Vec<u8>,
    /// The journal and the log, where they hold anything, each with the ending of its name.
    pub(in crate::gate) companions: Vec<(&'static str, Vec<u8>)>,
}

impl DatabaseFile {
    /// The path as the program wrote it, normalised.
    pub(in crate::gate) fn path(&self) -> &str {
        self.written.as_str()
    }

    pub(in crate::gate) fn real(&self) -> &Path {
        &self.real
    }

    pub(in crate::gate) fn is_writable(&self) -> bool {
        self.is_writable
    }

    /// Keeps the gate from dropping the locks of a connection that is about to be made.
    pub(in crate::gate) fn keep_locks(&self) -> Result<LockKeeper> {
        LockKeeper::new(&self.real)
            .map_err(|cause| fault::cannot("open database", self.path(), &cause))
    }
}

impl<'a> Files<'a> {
    /// Judges a database's path, and fails unless a database is there or could be made there. Where
    /// only `db.read` is granted, the file is not writable whatever is wanted.
    pub(in crate::gate) fn permit_database(
        &self,
        path: &str,
        wants_to_write: bool,
    ) -> Result<(DatabaseFile, Presence)> {
        let access =
            self.database_access(&NormalPath::new(path, self.gate.anchors()), wants_to_write);
        let is_writable = access.writes();
        let permit = self.permit(access, path, LastLink::Target)?;
        let presence = presence(&permit, is_writable)
            .map_err(|cause| permit.cannot("open database", &cause))?;
        let written = permit.written().clone();
        let real = permit.place().real.clone();
        Ok((DatabaseFile { written, real, is_writable }, presence))
    }

    /// Judges an open database under the layers that are in force now, and tells whether it may be written.
    pub(in crate::gate) fn judge_database(&self, file: &DatabaseFile) -> Result<bool> {
        let access = self.database_access(&file.written, file.is_writable);
        self.judge(access, &file.written, &file.real)?;
        Ok(access.writes())
    }

    fn database_access(&self, written: &NormalPath, wants_to_write: bool) -> Access {
        let wanted = Use::path(Capability::Db, written, self.gate.anchors());
        match self.gate.database_capability(&wanted) {
            Capability::DbRead => Access::QueryDatabase,
            _ if wants_to_write => Access::WriteDatabase,
            _ => Access::ReadDatabase,
        }
    }

    /// Makes the file, unless it is there. One that is there stays unopened, since closing any
    /// handle on a file drops all the locks that this process has on it.
    pub(in crate::gate) fn create_database(&self, file: &DatabaseFile) -> Result<()> {
        let permit = self.permit_again(file)?;
        let place = permit.place();
        let failed = |cause| permit.cannot("create database", &cause);
        let parent = place.parent().map_err(failed)?;
        match disk::open_file(parent, &place.name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL) {
            Ok(_) => Ok(()),
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            Err(cause) => Err(failed(cause)),
        }
    }

    /// The bytes of the file, as the program sees it.
    pub(in crate::gate) fn read_database(&self, file: &DatabaseFile) -> Result<Vec<u8>> {
        self.permit_again(file)?.open_file()?.bytes()
    }

    /// Copies a database that is on the disk, without taking a lock or making a file beside it.
    pub(in crate::gate) fn copy_database(&self, file: &DatabaseFile) -> Result<DiskCopy> {
        let permit = self.permit_again(file)?;
        let failed = |cause| permit.cannot("copy database", &cause);
        for _ in 0..COPY_ATTEMPTS {
            let hash_before = xxh3_128(&permit.open_file()?.bytes()?);
            let companions = read_companions(permit.place()).map_err(failed)?;
            let main = permit.open_file()?.bytes()?;
            // A journal or a log fits only the main file that it was read beside.
            if xxh3_128(&main) == hash_before {
                return Ok(DiskCopy { main, companions });
            }
        }
        Err(failed(io::Error::other("another program keeps changing it")))
    }

    /// Whether the program could also have opened this database for writing.
    pub(in crate::gate) fn may_write_database(&self, file: &DatabaseFile) -> bool {
        let named = self.gate.host().working_directory.join(file.path());
        self.may(Access::WriteDatabase, &file.real)
            && !self.is_protected(Access::WriteDatabase, &named)
    }

    /// Puts bytes on the stage in the file's place.
    pub(in crate::gate) fn stage_database(&self, file: &DatabaseFile, image: &[u8]) -> Result<()> {
        let failed = |cause| fault::cannot("close database", file.path(), &cause);
        let place = self.find(&file.real, LastLink::Itself).map_err(failed)?;
        let change = Change::Replace { content: image, permissions: None };
        staging::apply(&place, change).map_err(failed)
    }

    fn permit_again(&self, file: &DatabaseFile) -> Result<Permit<'a>> {
        self.revisit(&file.written, &file.real)
            .map_err(|cause| fault::cannot("open database", file.path(), &cause))
    }
}

fn read_companions(place: &Place) -> io::Result<Vec<(&'static str, Vec<u8>)>> {
    let mut companions = Vec::new();
    // SQLite builds the `-shm` file anew from the log.
    for ending in ["-journal", "-wal"] {
        let mut name = place.name.clone();
        name.push(ending);
        let handle = match Handle::open(place.parent()?, &name, OFlags::RDONLY) {
            Ok(handle) => handle,
            Err(cause) if matches!(cause.kind(), NotFound | InvalidFilename) => continue,
            Err(cause) => return Err(cause),
        };
        let mut bytes = Vec::new();
        (&handle).read_to_end(&mut bytes)?;
        if !bytes.is_empty() {
            companions.push((ending, bytes));
        }
    }
    Ok(companions)
}

fn presence(permit: &Permit, may_create: bool) -> io::Result<Presence> {
    let place = permit.place();
    let Some(status) = place.status()? else {
        // SQLite makes a file, but not the folders above it.
        if may_create && place.absent_folders() == 0 {
            return Ok(Presence::Missing);
        }
        return Err(Errno::NOENT.into());
    };
    status.require_regular()?;
    if place.stage.contains(&place.real) {
        return Ok(Presence::Staged);
    }
    for ending in COMPANIONS {
        let mut name = place.name.clone();
        name.push(ending);
        let Some(companion) = disk::status(place.parent()?, &name)? else { continue };
        // SQLite would wait for ever on a named pipe.
        if !companion.kind.is_file() {
            return Err(io::Error::other(format!("its {ending} file is not a regular file")));
        }
    }
    Ok(Presence::OnDisk)
}
