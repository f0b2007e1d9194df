//! Single operations on a name in an open folder.
//!
//! Invariant: each starts from a folder's handle and follows no link, so swapping a folder for a
//! link cannot redirect it. Nothing here checks a grant or knows of staged writes.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use crate::gate::random;

/// Linux can hold a folder that the user may pass through and not list.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// The permissions of a new file, before the umask.
pub(super) const DEFAULT_PERMISSIONS: Mode = Mode::from_raw_mode(0o666);

/// What a name stands for. A link is described itself.
#[derive(Clone, Copy)]
pub(super) struct Status {
    pub(super) kind: FileType,
    pub(super) size: i64,
    /// In Unix seconds.
    pub(super) modified: i64,
    /// What is only staged has none yet.
    pub(super) permissions: Option<Mode>,
}

impl Status {
    /// The rights to run as the file's owner or group are left out, so new content never gets them.
    fn of(status: &Stat) -> Self {
        Self {
            kind: FileType::from_raw_mode(status.st_mode),
            size: status.st_size,
            modified: status.st_mtime,
            permissions: Some(Mode::from_raw_mode(status.st_mode & 0o777)),
        }
    }

    pub(super) fn require_regular(&self) -> io::Result<()> {
        match self.kind {
            FileType::RegularFile => Ok(()),
            FileType::Directory => Err(Errno::ISDIR.into()),
            _ => Err(io::Error::other("it is not a regular file")),
        }
    }
}

/// One name in a folder.
pub(super) struct Entry {
    pub(super) name: OsString,
    pub(super) status: Status,
}

impl Entry {
    pub(super) fn is_folder(&self) -> bool {
        self.status.kind.is_dir()
    }
}

/// Opens a folder, never a link to one, in order to reach what is in it.
pub fn pass_into(parent: impl AsFd, name: &OsStr) -> rustix::io::Result<OwnedFd> {
    let flags = PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    fs::openat(parent, name, flags, Mode::empty())
}

/// Opens a regular file, never a link to one.
pub fn open_file(parent: impl AsFd, name: &OsStr, access: OFlags) -> io::Result<File> {
    // Without `NONBLOCK`, opening a named pipe would wait for its other end.
    let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let handle = fs::openat(parent, name, flags, DEFAULT_PERMISSIONS)?;
    // The handle is examined, not the name, so nothing can be swapped in after the check.
    let status = Status::of(&fs::fstat(&handle)?);
    status.require_regular()?;
    Ok(handle.into())
}

/// What a folder holds under a name, if anything.
pub(super) fn status(parent: impl AsFd, name: &OsStr) -> io::Result<Option<Status>> {
    match fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW) {
        Ok(status) => Ok(Some(Status::of(&status))),
        Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
        Err(other) => Err(other.into()),
    }
}

/// Opens a folder, never a link to one, and gives its entries in no order.
pub(super) fn read_folder(parent: impl AsFd, name: &OsStr) -> io::Result<(OwnedFd, Vec<Entry>)> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = fs::openat(parent, name, flags, Mode::empty())?;
    let mut entries = Vec::new();
    for item in Dir::read_from(&folder)? {
        let name = OsStr::from_bytes(item?.file_name().to_bytes()).to_owned();
        if name == "." || name == ".." {
            continue;
        }
        // A name may go away between the listing and this look at it.
        if let Some(status) = status(&folder, &name)? {
            entries.push(Entry { name, status });
        }
    }
    Ok((folder, entries))
}

/// The names in a folder, in no order.
pub fn names_in(parent: impl AsFd, name: &OsStr) -> io::Result<Vec<OsString>> {
    let (_, entries) = read_folder(parent, name)?;
    Ok(entries.into_iter().map(|entry| entry.name).collect())
}

/// A name that nobody can predict, under which to write a file before it is put in place.
pub fn draft_name() -> io::Result<String> {
    let mut bytes = [0; 8];
    random::system_bytes(&mut bytes)?;
    let number = u64::from_ne_bytes(bytes);
    Ok(format!(".synsema-{number:016x}.tmp"))
}
