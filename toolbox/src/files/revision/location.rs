//! One path going from one state to another, in a way that can be repeated and reversed.
//!
//! Invariant: a path is changed only if it is in the state that the change starts from, and through
//! the handle of a folder that was reached by no link.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;
use synsema_runtime::internal::disk;

use crate::model::Content;

/// A name in an open folder, or in one that does not exist.
pub(super) struct Location<'a> {
    folder: Option<OwnedFd>,
    name: &'a OsStr,
}

impl<'a> Location<'a> {
    /// Opens the folder that holds an absolute path.
    pub(super) fn open(path: &'a Path) -> io::Result<Self> {
        let parent = path.parent().ok_or(Errno::INVAL)?;
        let name = path.file_name().ok_or(Errno::INVAL)?;
        // One name at a time, so that a link swapped in for a folder is never followed.
        let mut folder = disk::pass_into(fs::CWD, "/".as_ref())?;
        for folder_name in parent.iter().skip(1) {
            folder = match disk::pass_into(&folder, folder_name) {
                Ok(inner) => inner,
                Err(Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG) => {
                    return Ok(Self { folder: None, name });
                }
                Err(other) => return Err(other.into()),
            };
        }
        Ok(Self { folder: Some(folder), name })
    }

    pub(super) fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// What the system says of the name, if it exists. A link is described itself.
    pub(super) fn status(&self) -> io::Result<Option<fs::Stat>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        match fs::statat(folder, self.name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(status) => Ok(Some(status)),
            Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
            Err(other) => Err(other.into()),
        }
    }

    /// What is there. Of a file, at most `limit` bytes are read.
    pub(super) fn content(&self, limit: u64) -> io::Result<Content> {
        let Some(status) = self.status()? else { return Ok(Content::Absent) };
        match FileType::from_raw_mode(status.st_mode) {
            FileType::Directory => Ok(Content::Folder(Some(status.st_mode & 0o7777))),
            FileType::Symlink => {
                let target = fs::readlinkat(self.folder()?, self.name, Vec::new())?;
                Ok(Content::Link(OsString::from_vec(target.into_bytes())))
            }
            _ => {
                let bytes = self.read(0, limit)?;
                // New content does not inherit the right to run as the file's owner or group.
                Ok(Content::File(bytes, Some(status.st_mode & 0o777)))
            }
        }
    }

    /// The names in the folder that is there.
    pub(super) fn names(&self) -> io::Result<Vec<OsString>> {
        disk::names_in(self.folder()?, self.name)
    }

    /// Whether exactly this is there.
    pub(super) fn holds(&self, expected: &Content) -> io::Result<bool> {
        if let Content::Tail(offset, tail) = expected {
            if self.file_size()? != Some(offset + expected.size()) {
                return Ok(false);
            }
            return Ok(self.read(*offset, expected.size())? == *tail);
        }
        // One byte more than expected is enough to tell that a file is longer.
        let found = self.content(expected.size() + 1)?;
        Ok(found.matches(expected))
    }

    /// Turns `from` into `to`, unless that is done already. False if neither is there.
    pub(super) fn transition(&self, from: &Content, to: &Content, draft: &str) -> io::Result<bool> {
        if let (Content::Tail(offset, from), Content::Tail(_, to)) = (from, to) {
            return self.transition_tail(*offset, from, to);
        }
        if let Some(folder) = &self.folder {
            // An attempt that was killed may have left its draft. Most often there is none.
            _ = fs::unlinkat(folder, draft, AtFlags::empty());
        }
        let found = self.content(from.size().max(to.size()) + 1)?;
        if found.matches(to) {
            return Ok(true);
        }
        if !found.matches(from) {
            // Someone else has changed the path, and their work is kept.
            return Ok(false);
        }
        let folder = self.folder()?;
        match to {
            Content::File(bytes, mode) => {
                let mode = mode.map(Mode::from_raw_mode);
                disk::replace_through(draft, folder, self.name, bytes, mode)?;
            }
            Content::Link(target) => {
                // A link cannot be made over a name that exists, but it can be renamed over one.
                fs::symlinkat(target, folder, draft)?;
                fs::renameat(folder, draft, folder, self.name)?;
            }
            Content::Folder(mode) => {
                fs::mkdirat(folder, self.name, Mode::from_raw_mode(mode.unwrap_or(0o777)))?;
            }
            Content::Absent | Content::Tail(..) => return self.remove(from),
        }
        Ok(true)
    }

    /// False if it is a folder in which someone else has put something.
    fn remove(&self, found: &Content) -> io::Result<bool> {
        let folder = self.folder()?;
        if !matches!(found, Content::Folder(_)) {
            fs::unlinkat(folder, self.name, AtFlags::empty())?;
            return Ok(true);
        }
        match fs::unlinkat(folder, self.name, AtFlags::REMOVEDIR) {
            Ok(()) => Ok(true),
            Err(Errno::NOTEMPTY) => Ok(false),
            Err(other) => Err(other.into()),
        }
    }

    /// One of the tails is empty, and a killed attempt may have left any part of the other.
    fn transition_tail(&self, offset: u64, from: &[u8], to: &[u8]) -> io::Result<bool> {
        let Some(size) = self.file_size()? else { return Ok(false) };
        if size < offset {
            return Ok(false);
        }
        // A file that may be appended to need not be readable, so it is read only if it has a tail.
        let mut found = Vec::new();
        if size > offset {
            found = self.read(offset, (from.len() + to.len()) as u64 + 1)?;
        }
        if found == to {
            return Ok(true);
        }
        let open = || disk::open_file(self.folder()?, self.name, OFlags::WRONLY | OFlags::APPEND);
        if let Some(remainder) = to.strip_prefix(found.as_slice()) {
            open()?.write_all(remainder)?;
            return Ok(true);
        }
        if from.starts_with(&found) {
            open()?.set_len(offset)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// The size of what is there, if that is a regular file.
    fn file_size(&self) -> io::Result<Option<u64>> {
        let Some(status) = self.status()? else { return Ok(None) };
        if !FileType::from_raw_mode(status.st_mode).is_file() {
            return Ok(None);
        }
        Ok(Some(status.st_size.cast_unsigned()))
    }

    fn read(&self, offset: u64, limit: u64) -> io::Result<Vec<u8>> {
        let mut file = disk::open_file(self.folder()?, self.name, OFlags::RDONLY)?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn folder(&self) -> rustix::io::Result<&OwnedFd> {
        self.folder.as_ref().ok_or(Errno::NOENT)
    }
}
