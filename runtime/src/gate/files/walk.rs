//! Listing a folder, and walking all that is below one.
//!
//! Invariant: a folder is entered from its parent's handle with links off, so a walk never leaves
//! the tree that it started in. It keeps its own stack, so depth costs no recursion.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::disk::{self, Entry};
use super::open::Content;
use super::place::{self, Place};
use super::stage::Stage;

/// A folder's entries, in no order.
pub(super) fn list(folder: &Place) -> io::Result<Vec<Entry>> {
    Ok(open(folder.parent().ok(), &folder.name, &folder.real, folder.stage)?.1)
}

/// Opens a folder as the program sees it. One that is only staged has no handle.
fn open(
    parent: Option<BorrowedFd>,
    name: &OsStr,
    real: &Path,
    stage: &Stage,
) -> io::Result<(Option<OwnedFd>, Vec<Entry>)> {
    let (folder, mut entries) = if stage.is_new(real) {
        (None, Vec::new())
    } else {
        let (folder, entries) = disk::read_folder(parent.ok_or(Errno::NOENT)?, name)?;
        (Some(folder), entries)
    };
    let staged = stage.within(real);
    entries.retain(|entry| !staged.contains_key(&entry.name));
    entries.extend(
        staged.into_iter().filter_map(|(name, status)| Some(Entry { name, status: status? })),
    );
    Ok((folder, entries))
}

/// Visits entries in the order of their whole paths. A folder is entered only on request.
pub(super) struct Walk<'a> {
    start: &'a Place<'a>,
    /// The open folders, outermost first, each with its entries still to visit.
    levels: Vec<Level>,
    /// From the start of the walk to the innermost open folder.
    inside: PathBuf,
}

type Level = (Option<OwnedFd>, std::vec::IntoIter<Entry>);

pub(super) struct Visit<'a> {
    pub(super) entry: Entry,
    parent: Option<BorrowedFd<'a>>,
    start: &'a Place<'a>,
    /// From the start of the walk to the entry.
    pub(super) path: PathBuf,
}

impl Visit<'_> {
    pub(super) fn open_file(&self) -> io::Result<Content> {
        let staged = self.start.stage.state(&self.start.real.join(&self.path));
        place::read(self.parent, &self.entry.name, staged)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn below(start: &'a Place<'a>) -> io::Result<Self> {
        let first = level(open(start.parent().ok(), &start.name, &start.real, start.stage)?);
        Ok(Self { start, levels: vec![first], inside: PathBuf::new() })
    }

    pub(super) fn advance(&mut self) -> Option<Visit<'_>> {
        while self.levels.last()?.1.len() == 0 {
            self.levels.pop();
            self.inside.pop();
        }
        let (folder, entries) = self.levels.last_mut()?;
        let entry = entries.next()?;
        let path = self.inside.join(&entry.name);
        Some(Visit { entry, parent: folder.as_ref().map(AsFd::as_fd), start: self.start, path })
    }

    /// Goes into the folder that was visited last, given its path.
    pub(super) fn enter(&mut self, path: &Path) -> io::Result<()> {
        if let (Some((parent, _)), Some(name)) = (self.levels.last(), path.file_name()) {
            let (parent, real) = (parent.as_ref().map(AsFd::as_fd), self.start.real.join(path));
            self.levels.push(level(open(parent, name, &real, self.start.stage)?));
            self.inside.push(name);
        }
        Ok(())
    }
}

fn level((folder, mut entries): (Option<OwnedFd>, Vec<Entry>)) -> Level {
    // A folder sorts where its contents do: `a.txt` comes before `a/b`.
    fn key(entry: &Entry) -> impl Iterator<Item = &u8> {
        entry.name.as_bytes().iter().chain(entry.is_folder().then_some(&b'/'))
    }
    entries.sort_unstable_by(|left, right| key(left).cmp(key(right)));
    (folder, entries.into_iter())
}
