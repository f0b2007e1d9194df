//! Writes that are held back, and shown to the program as if they had been made.
//!
//! Invariant: the stage has an entry for every real path that differs from the disk, so a path with
//! no entry is as the disk has it. It keeps each path's last state, not the writes that led there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::ops::Bound;
use std::os::fd::BorrowedFd;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use rustix::fs::{FileType, OFlags};
use rustix::io::Errno;

use super::disk::Status;
use super::locks::Handle;
use super::open::Content;

/// Its entries, by their real paths.
#[derive(Clone, Default)]
pub(in crate::gate) struct Stage(RefCell<BTreeMap<PathBuf, StagedEntry>>);

#[derive(Clone)]
pub(super) struct StagedEntry {
    /// What the disk has at the path.
    pub(super) kind_on_disk: Option<FileType>,
    pub(super) state: State,
    /// In Unix seconds.
    modified: i64,
}

/// What the program sees at a path.
#[derive(Clone)]
pub(super) enum State {
    /// A file with this content.
    Written(Rc<Vec<u8>>),
    /// The disk's file, and then these bytes. The program may have no right to read the disk's part.
    Appended {
        size_on_disk: i64,
        added: Rc<Vec<u8>>,
    },
    Folder,
    Removed,
}

impl StagedEntry {
    fn status(&self) -> Option<Status> {
        let status = |kind, size| Status { kind, size, modified: self.modified, permissions: None };
        match &self.state {
            State::Written(content) => Some(status(FileType::RegularFile, content.len() as i64)),
            State::Appended { size_on_disk, added } => {
                let size = size_on_disk.saturating_add(added.len() as i64);
                Some(status(FileType::RegularFile, size))
            }
            State::Folder => Some(status(FileType::Directory, 0)),
            State::Removed => None,
        }
    }
}

impl Stage {
    pub(super) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub(super) fn contains(&self, real: &Path) -> bool {
        self.0.borrow().contains_key(real)
    }

    /// Whether there is an entry for a path at which the disk has no folder.
    pub(super) fn is_new(&self, real: &Path) -> bool {
        let entries = self.0.borrow();
        entries.get(real).is_some_and(|entry| entry.kind_on_disk != Some(FileType::Directory))
    }

    /// `None` if the path has no entry, so the disk decides; `Some(None)` if it has been removed.
    pub(super) fn status(&self, real: &Path) -> Option<Option<Status>> {
        self.0.borrow().get(real).map(StagedEntry::status)
    }

    /// The names directly in a folder that have an entry. One that is removed has no status.
    pub(super) fn children(&self, folder: &Path) -> BTreeMap<OsString, Option<Status>> {
        let entries = self.0.borrow();
        let mut children = BTreeMap::new();
        // Paths sort name by name, so all that is below a folder comes straight after it.
        let mut passed = folder.to_owned();
        loop {
            let mut later = entries.range::<Path, _>((Bound::Excluded(&*passed), Bound::Unbounded));
            let Some((path, entry)) = later.next() else { break };
            let Ok(below) = path.strip_prefix(folder) else { break };
            let Some(name) = below.iter().next() else { break };
            if below == name {
                children.insert(name.to_owned(), entry.status());
            }
            // No name holds a NUL, so this skips all that is below the child and nothing else.
            passed = folder.join(name);
            passed.as_mut_os_string().push("\0");
        }
        children
    }

    /// Opens a file as the program sees it. `parent` is its folder, if the disk has that.
    pub(super) fn open_file(
        &self,
        real: &Path,
        parent: Option<BorrowedFd>,
        name: &OsStr,
    ) -> io::Result<Content> {
        let open_on_disk = || Handle::open(parent.ok_or(Errno::NOENT)?, name, OFlags::RDONLY);
        let entries = self.0.borrow();
        let Some(entry) = entries.get(real) else { return open_on_disk().map(Content::Disk) };
        match &entry.state {
            State::Removed => Err(Errno::NOENT.into()),
            State::Folder => Err(Errno::ISDIR.into()),
            State::Written(content) => Ok(Content::Staged(Rc::clone(content))),
            State::Appended { added, .. } => {
                let mut whole = Vec::new();
                (&open_on_disk()?).chain(added.as_slice()).read_to_end(&mut whole)?;
                Ok(Content::Staged(whole.into()))
            }
        }
    }

    /// `kind_seen` is what the program saw at the path until this change.
    pub(super) fn set(&self, real: &Path, kind_seen: Option<FileType>, state: State) {
        let mut entries = self.0.borrow_mut();
        // The program saw the disk only if the path had no entry.
        let kind_on_disk = match entries.get(real) {
            Some(earlier) => earlier.kind_on_disk,
            None => kind_seen,
        };
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let modified = since_epoch.as_secs().cast_signed();
        entries.insert(real.to_owned(), StagedEntry { kind_on_disk, state, modified });
    }

    /// Adds to the end of a file.
    /// False if the stage has no file there, and so nothing was added.
    pub(super) fn extend_file(&self, real: &Path, more: &[u8]) -> bool {
        let mut entries = self.0.borrow_mut();
        let Some(entry) = entries.get_mut(real) else { return false };
        match &mut entry.state {
            State::Written(bytes) | State::Appended { added: bytes, .. } => {
                // In place, unless an open file or a test's set-up shares the bytes.
                Rc::make_mut(bytes).extend_from_slice(more);
                true
            }
            State::Folder | State::Removed => false,
        }
    }

    /// Empties the stage. A folder comes before what is in it.
    pub(super) fn take(&self) -> BTreeMap<PathBuf, StagedEntry> {
        self.0.take()
    }
}
