//! One path going from one state to another, in a way that can be repeated and reversed.
//!
//! Invariant: a path is changed only if it is in the state that the change starts from, and through
//! the handle of a folder that was reached by no link.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RawMode};
use rustix::io::Errno;
use serde::{Deserialize, Serialize};

use super::change::replace_through;
use super::place::{open_file, pass_into};
use super::walk;

/// What is at a path. Permissions that are not given are the usual ones.
#[derive(Debug, Serialize, Deserialize)]
pub enum Content {
    /// Nothing.
    Absent,
    /// A folder, whatever is in it.
    Folder(Option<RawMode>),
    /// A whole file.
    File(#[serde(with = "serde_bytes")] Vec<u8>, Option<RawMode>),
    /// A link, by its target.
    Link(OsString),
    /// A file's bytes from an offset on, so that appending costs only what is added.
    Tail(u64, #[serde(with = "serde_bytes")] Vec<u8>),
}

/// A name in an open folder, or in one that does not exist.
pub(super) struct Spot<'a> {
    folder: Option<OwnedFd>,
    name: &'a OsStr,
}

impl<'a> Spot<'a> {
    pub(super) fn at(path: &'a Path) -> io::Result<Self> {
        let (folders, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        let root = pass_into(fs::CWD, "/".as_ref())?;
        match folders.iter().skip(1).try_fold(root, pass_into) {
            Ok(folder) => Ok(Self { folder: Some(folder), name }),
            Err(Errno::NOENT | Errno::NOTDIR | Errno::NAMETOOLONG) => {
                Ok(Self { folder: None, name })
            }
            Err(other) => Err(other.into()),
        }
    }

    pub(super) fn has_folder(&self) -> bool {
        self.folder.is_some()
    }

    fn folder(&self) -> rustix::io::Result<&OwnedFd> {
        self.folder.as_ref().ok_or(Errno::NOENT)
    }

    pub(super) fn status(&self) -> io::Result<Option<fs::Stat>> {
        match self.folder().and_then(|it| fs::statat(it, self.name, AtFlags::SYMLINK_NOFOLLOW)) {
            Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
            found => Ok(Some(found?)),
        }
    }

    /// What is there. Of a file, at most `limit` bytes are read.
    pub(super) fn content(&self, limit: u64) -> io::Result<Content> {
        let Some(status) = self.status()? else { return Ok(Content::Absent) };
        Ok(match FileType::from_raw_mode(status.st_mode) {
            FileType::Directory => Content::Folder(Some(status.st_mode & 0o7777)),
            FileType::Symlink => {
                let target = fs::readlinkat(self.folder()?, self.name, Vec::new())?;
                Content::Link(OsString::from_vec(target.into_bytes()))
            }
            // New content does not inherit the right to run as the file's owner or group.
            _ => Content::File(self.read(0, limit)?, Some(status.st_mode & 0o777)),
        })
    }

    fn read(&self, offset: u64, limit: u64) -> io::Result<Vec<u8>> {
        let mut file = open_file(self.folder()?, self.name, OFlags::RDONLY)?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(offset))?;
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The names in the folder that is there.
    pub(super) fn names(&self) -> io::Result<impl Iterator<Item = OsString>> {
        Ok(walk::open_on_disk(self.folder()?, self.name)?.1.into_iter().map(|entry| entry.name))
    }

    /// Whether exactly this is there.
    pub(super) fn holds(&self, content: &Content) -> io::Result<bool> {
        let Content::Tail(offset, tail) = content else {
            return Ok(self.content(content.size() + 1)?.is_like(content));
        };
        let file = self.status()?.filter(|it| FileType::from_raw_mode(it.st_mode).is_file());
        Ok(file.is_some_and(|it| it.st_size.cast_unsigned() == offset + content.size())
            && self.read(*offset, content.size())? == *tail)
    }

    /// Turns `from` into `to`, unless that is done already. False if neither is there.
    pub(super) fn turn(&self, from: &Content, to: &Content, draft: &str) -> io::Result<bool> {
        if let (Content::Tail(offset, from), Content::Tail(_, to)) = (from, to) {
            return self.turn_tail(*offset, from, to);
        }
        // An attempt that was killed may have left its draft. Most often there is none.
        _ = self.folder().and_then(|folder| fs::unlinkat(folder, draft, AtFlags::empty()));
        let found = self.content(from.size().max(to.size()) + 1)?;
        if found.is_like(to) || !found.is_like(from) {
            return Ok(found.is_like(to));
        }
        let (folder, name) = (self.folder()?, self.name);
        match to {
            Content::File(bytes, mode) => {
                replace_through(draft, folder, name, bytes, mode.map(Mode::from_raw_mode))?;
            }
            Content::Link(target) => {
                fs::symlinkat(target, folder, draft)?;
                fs::renameat(folder, draft, folder, name)?;
            }
            Content::Folder(mode) => {
                fs::mkdirat(folder, name, Mode::from_raw_mode(mode.unwrap_or(0o777)))?;
            }
            _ if matches!(from, Content::Folder(_)) => {
                match fs::unlinkat(folder, name, AtFlags::REMOVEDIR) {
                    Err(Errno::NOTEMPTY) => return Ok(false),
                    removed => removed?,
                }
            }
            _ => fs::unlinkat(folder, name, AtFlags::empty())?,
        }
        Ok(true)
    }

    /// One of the tails is empty, and a killed attempt may have left any part of the other.
    fn turn_tail(&self, offset: u64, from: &[u8], to: &[u8]) -> io::Result<bool> {
        let file = self.status()?.filter(|it| FileType::from_raw_mode(it.st_mode).is_file());
        let found = match file.and_then(|it| it.st_size.cast_unsigned().checked_sub(offset)) {
            None => return Ok(false),
            Some(0) => Vec::new(),
            Some(_) => self.read(offset, (from.len() + to.len()) as u64 + 1)?,
        };
        let open = || open_file(self.folder()?, self.name, OFlags::WRONLY | OFlags::APPEND);
        match to.strip_prefix(&*found) {
            Some([]) => {}
            Some(rest) => open()?.write_all(rest)?,
            None if from.starts_with(&found) => open()?.set_len(offset)?,
            None => return Ok(false),
        }
        Ok(true)
    }
}

impl Content {
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::File(bytes, _) | Self::Tail(_, bytes) => bytes.len() as u64,
            Self::Absent | Self::Folder(_) | Self::Link(_) => 0,
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Folder(_), Self::Folder(_)) => true,
            (Self::File(one, _), Self::File(other, _)) => one == other,
            (Self::Link(one), Self::Link(other)) => one == other,
            _ => false,
        }
    }
}
