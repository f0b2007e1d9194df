//! One path going from one state to another, in a way that can be repeated and reversed.
//!
//! Invariant: a path is changed only if it is in the state that the change starts from, and through
//! the handle of a folder that was reached by no link.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};
use rustix::io::Errno;
use synsema_runtime::internal::disk::{self, Attributes, NewFile};

use super::bytes::{self, Keeper};
use crate::model::{Bytes, Content};
use crate::store::Store;

/// One pass over the paths of a revision.
pub(super) struct Pass<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) draft: &'a str,
    /// Whether an earlier pass may have stopped in the middle of a file that is written in place.
    pub(super) follows_another: bool,
}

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

    /// What is there.
    pub(super) fn content(&self, keeper: &mut Keeper) -> io::Result<Content> {
        let Some(status) = self.status()? else { return Ok(Content::Absent) };
        let attributes = Some(Attributes::of(&status));
        match FileType::from_raw_mode(status.st_mode) {
            FileType::Directory => Ok(Content::Folder(attributes)),
            FileType::Symlink => Ok(Content::Link(self.link_target()?)),
            _ => {
                let bytes = keeper.keep(self.open_at(0)?, status.st_size.cast_unsigned())?;
                Ok(Content::File(bytes, attributes))
            }
        }
    }

    /// The names in the folder that is there.
    pub(super) fn names(&self) -> io::Result<Vec<OsString>> {
        disk::names_in(self.folder()?, self.name)
    }

    /// Whether exactly this is there, attributes aside.
    pub(super) fn holds(&self, expected: &Content, store: &dyn Store) -> io::Result<bool> {
        let kind = self.status()?.map(|status| FileType::from_raw_mode(status.st_mode));
        match expected {
            Content::Absent => Ok(kind.is_none()),
            Content::Folder(_) => Ok(kind == Some(FileType::Directory)),
            Content::Link(target) => {
                Ok(kind == Some(FileType::Symlink) && self.link_target()? == *target)
            }
            Content::File(bytes, _) => self.ends_with(0, bytes, store),
            Content::Tail(offset, bytes) => self.ends_with(*offset, bytes, store),
        }
    }

    /// Whether a file is there that holds just these bytes from `offset` on.
    fn ends_with(&self, offset: u64, bytes: &Bytes, store: &dyn Store) -> io::Result<bool> {
        if self.file_size()? != Some(offset + bytes.size()) {
            return Ok(false);
        }
        Ok(self.length_written(offset, bytes, store)?.is_some())
    }

    /// How many of these bytes a file holds from `offset` on, if it holds nothing else there.
    fn length_written(
        &self,
        offset: u64,
        bytes: &Bytes,
        store: &dyn Store,
    ) -> io::Result<Option<u64>> {
        let Some(length) = self.file_size()?.and_then(|size| size.checked_sub(offset)) else {
            return Ok(None);
        };
        // A file that may be appended to need not be readable, so it is read only if it has a tail.
        if length == 0 || bytes::start_with(bytes, store, self.open_at(offset)?)? {
            return Ok(Some(length));
        }
        Ok(None)
    }

    /// Turns `from` into `to`, unless that is done already. False if neither is there.
    pub(super) fn transition(&self, from: &Content, to: &Content, pass: &Pass) -> io::Result<bool> {
        if let (Content::Tail(offset, from), Content::Tail(_, to)) = (from, to) {
            return self.transition_tail(*offset, from, to, pass.store);
        }
        if let Some(folder) = &self.folder {
            // An attempt that was killed may have left its draft. Most often there is none.
            _ = fs::unlinkat(folder, pass.draft, AtFlags::empty());
        }
        if self.holds(to, pass.store)? {
            return Ok(true);
        }
        if !self.holds(from, pass.store)? && !self.is_half_written(from, to, pass)? {
            // Someone else has changed the path, and their work is kept.
            return Ok(false);
        }
        match to {
            Content::File(bytes, attributes) => self.put_file(bytes, *attributes, pass)?,
            Content::Folder(attributes) => self.put_folder(*attributes)?,
            Content::Link(target) => {
                // A link cannot be made over a name that exists, but it can be renamed over one.
                let folder = self.folder()?;
                fs::symlinkat(target, folder, pass.draft)?;
                fs::renameat(folder, pass.draft, folder, self.name)?;
            }
            Content::Absent | Content::Tail(..) => return self.remove(from),
        }
        Ok(true)
    }

    /// Whether a write in place, either way, has stopped short.
    fn is_half_written(&self, from: &Content, to: &Content, pass: &Pass) -> io::Result<bool> {
        let (Content::File(from, _), Content::File(to, _)) = (from, to) else { return Ok(false) };
        if !pass.follows_another {
            return Ok(false);
        }
        Ok(self.length_written(0, from, pass.store)?.is_some()
            || self.length_written(0, to, pass.store)?.is_some())
    }

    fn put_file(
        &self,
        bytes: &Bytes,
        attributes: Option<Attributes>,
        pass: &Pass,
    ) -> io::Result<()> {
        let write = |file: &mut File| bytes::write(bytes, 0, pass.store, file);
        let new = NewFile { size: bytes.size(), write: &write, attributes };
        disk::replace_file(pass.draft, self.folder()?, self.name, &new)
    }

    fn put_folder(&self, attributes: Option<Attributes>) -> io::Result<()> {
        let folder = self.folder()?;
        let Some(attributes) = attributes else {
            return Ok(fs::mkdirat(folder, self.name, Mode::from_raw_mode(0o777))?);
        };
        // It starts private, so that it is never open to more people than it was.
        fs::mkdirat(folder, self.name, Mode::RWXU)?;
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        attributes.give_to(fs::openat(folder, self.name, flags, Mode::empty())?)?;
        Ok(())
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
    fn transition_tail(
        &self,
        offset: u64,
        from: &Bytes,
        to: &Bytes,
        store: &dyn Store,
    ) -> io::Result<bool> {
        let open = || disk::open_file(self.folder()?, self.name, OFlags::WRONLY | OFlags::APPEND);
        if let Some(written) = self.length_written(offset, to, store)? {
            if written < to.size() {
                bytes::write(to, written, store, &mut open()?)?;
            }
            return Ok(true);
        }
        if self.length_written(offset, from, store)?.is_some() {
            open()?.set_len(offset)?;
            return Ok(true);
        }
        Ok(false)
    }

    /// The size of what is there, if that is a regular file.
    pub(super) fn file_size(&self) -> io::Result<Option<u64>> {
        let Some(status) = self.status()? else { return Ok(None) };
        if !FileType::from_raw_mode(status.st_mode).is_file() {
            return Ok(None);
        }
        Ok(Some(status.st_size.cast_unsigned()))
    }

    fn open_at(&self, offset: u64) -> io::Result<File> {
        let mut file = disk::open_file(self.folder()?, self.name, OFlags::RDONLY)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }

    fn link_target(&self) -> io::Result<OsString> {
        let target = fs::readlinkat(self.folder()?, self.name, Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()))
    }

    fn folder(&self) -> rustix::io::Result<&OwnedFd> {
        self.folder.as_ref().ok_or(Errno::NOENT)
    }
}
