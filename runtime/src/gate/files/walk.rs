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
use super::place::Place;
use super::stage::Stage;

/// A folder's entries, in no order.
pub(super) fn list(folder: &Place) -> io::Result<Vec<Entry>> {
    Ok(OpenFolder::at(folder)?.entries)
}

/// Visits entries in the order of their whole paths. A folder is entered only on request.
pub(super) struct Walk<'a> {
    start: &'a Place<'a>,
    /// Outermost first. Each has the entries that are still to be visited, with the next one last.
    folders: Vec<OpenFolder>,
    /// From the start of the walk to the innermost open folder.
    inside: PathBuf,
}

pub(super) struct Visit<'a> {
    pub(super) entry: Entry,
    parent: Option<BorrowedFd<'a>>,
    start: &'a Place<'a>,
    /// From the start of the walk to the entry.
    pub(super) path: PathBuf,
}

impl Visit<'_> {
    pub(super) fn open_file(&self) -> io::Result<Content> {
        let real = self.start.real.join(&self.path);
        self.start.stage.open_file(&real, self.parent, &self.entry.name)
    }
}

impl<'a> Walk<'a> {
    pub(super) fn below(start: &'a Place<'a>) -> io::Result<Self> {
        let mut walk = Self { start, folders: Vec::new(), inside: PathBuf::new() };
        walk.push(OpenFolder::at(start)?);
        Ok(walk)
    }

    pub(super) fn advance(&mut self) -> Option<Visit<'_>> {
        // Leave each folder that is finished. The walk ends when none is left.
        while self.folders.last()?.entries.is_empty() {
            self.folders.pop();
            self.inside.pop();
        }
        let folder = self.folders.last_mut()?;
        let entry = folder.entries.pop()?;
        let path = self.inside.join(&entry.name);
        Some(Visit { entry, parent: folder.handle(), start: self.start, path })
    }

    /// Goes into the folder that was visited last, given its path.
    pub(super) fn enter(&mut self, path: &Path) -> io::Result<()> {
        let Some(parent) = self.folders.last() else { return Ok(()) };
        let Some(name) = path.file_name() else { return Ok(()) };
        let real = self.start.real.join(path);
        let folder = OpenFolder::open(parent.handle(), name, &real, self.start.stage)?;
        self.push(folder);
        self.inside.push(name);
        Ok(())
    }

    fn push(&mut self, mut folder: OpenFolder) {
        // Descending, since entries are taken from the end.
        folder.entries.sort_unstable_by(|left, right| sort_key(right).cmp(sort_key(left)));
        self.folders.push(folder);
    }
}

/// A folder sorts where its contents do: `a.txt` comes before `a/b`.
fn sort_key(entry: &Entry) -> impl Iterator<Item = &u8> {
    let ending: &[u8] = if entry.is_folder() { b"/" } else { b"" };
    entry.name.as_bytes().iter().chain(ending)
}

/// A folder as the program sees it: the disk's entries, with the stage's laid over them.
struct OpenFolder {
    /// A folder that is only staged has none.
    handle: Option<OwnedFd>,
    entries: Vec<Entry>,
}

impl OpenFolder {
    fn at(place: &Place) -> io::Result<Self> {
        Self::open(place.parent().ok(), &place.name, &place.real, place.stage)
    }

    fn open(
        parent: Option<BorrowedFd>,
        name: &OsStr,
        real: &Path,
        stage: &Stage,
    ) -> io::Result<Self> {
        let mut folder = if stage.is_new(real) {
            Self { handle: None, entries: Vec::new() }
        } else {
            let (handle, entries) = disk::read_folder(parent.ok_or(Errno::NOENT)?, name)?;
            Self { handle: Some(handle), entries }
        };
        let staged = stage.children(real);
        folder.entries.retain(|entry| !staged.contains_key(&entry.name));
        for (name, status) in staged {
            if let Some(status) = status {
                folder.entries.push(Entry { name, status });
            }
        }
        Ok(folder)
    }

    fn handle(&self) -> Option<BorrowedFd<'_>> {
        self.handle.as_ref().map(AsFd::as_fd)
    }
}
