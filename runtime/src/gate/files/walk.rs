//! Listing a folder, and walking all that is below one.
//!
//! Invariant: a folder is entered from its parent's handle with links off, so a walk never leaves
//! the tree that it started in. It keeps its own stack, so depth costs no recursion.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self, Dir, Mode, OFlags, Stat};

use super::place::{self, Place};

/// One name in a folder. A link is described itself.
pub(super) struct Entry {
    pub(super) name: OsString,
    pub(super) status: Stat,
}

impl Entry {
    pub(super) fn is_folder(&self) -> bool {
        place::kind(&self.status).is_dir()
    }
}

/// Opens a folder and reads its entries, in no order.
pub(super) fn list(parent: impl AsFd, name: &OsStr) -> io::Result<(OwnedFd, Vec<Entry>)> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = fs::openat(parent, name, flags, Mode::empty())?;
    let mut entries = Vec::new();
    for item in Dir::read_from(&folder)? {
        let name = OsStr::from_bytes(item?.file_name().to_bytes()).to_owned();
        if name != "."
            && name != ".."
            && let Some(status) = place::status(&folder, &name)?
        {
            entries.push(Entry { name, status });
        }
    }
    Ok((folder, entries))
}

/// Visits entries in the order of their whole paths. A folder is entered only on request.
pub(super) struct Walk {
    /// The open folders, outermost first, each with its entries still to visit.
    levels: Vec<(OwnedFd, std::vec::IntoIter<Entry>)>,
    /// From the start of the walk to the innermost open folder.
    inside: PathBuf,
}

pub(super) struct Visit<'a> {
    pub(super) entry: Entry,
    pub(super) parent: BorrowedFd<'a>,
    /// From the start of the walk to the entry.
    pub(super) path: PathBuf,
}

impl Walk {
    pub(super) fn below(start: &Place) -> io::Result<Self> {
        let first = level(start.parent()?, &start.name)?;
        Ok(Self { levels: vec![first], inside: PathBuf::new() })
    }

    pub(super) fn advance(&mut self) -> Option<Visit<'_>> {
        while self.levels.last()?.1.len() == 0 {
            self.levels.pop();
            self.inside.pop();
        }
        let (folder, entries) = self.levels.last_mut()?;
        let entry = entries.next()?;
        let path = self.inside.join(&entry.name);
        Some(Visit { entry, parent: (*folder).as_fd(), path })
    }

    /// Goes into the folder that was visited last, given its path.
    pub(super) fn enter(&mut self, path: &Path) -> io::Result<()> {
        if let (Some((parent, _)), Some(name)) = (self.levels.last(), path.file_name()) {
            self.levels.push(level(parent, name)?);
            self.inside.push(name);
        }
        Ok(())
    }
}

fn level(parent: impl AsFd, name: &OsStr) -> io::Result<(OwnedFd, std::vec::IntoIter<Entry>)> {
    // A folder sorts where its contents do: `a.txt` comes before `a/b`.
    fn key(entry: &Entry) -> impl Iterator<Item = &u8> {
        entry.name.as_bytes().iter().chain(entry.is_folder().then_some(&b'/'))
    }
    let (folder, mut entries) = list(parent, name)?;
    entries.sort_unstable_by(|left, right| key(left).cmp(key(right)));
    Ok((folder, entries.into_iter()))
}
