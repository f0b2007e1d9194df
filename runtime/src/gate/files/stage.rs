//! Writes that are held back, and shown to the program as if they had been made.
//!
//! Invariant: the stage has an entry for every real path that differs from the disk, so a path with
//! no entry is as the disk has it. It keeps each path's last state, not the writes that led there.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use rustix::fs::FileType;
use rustix::io::Errno;

use super::Files;
use super::change::{Change, Removal};
use super::disk::Status;
use super::permit::Access;
use super::place::{LastLink, Place};
use super::walk;
use crate::gate::{FileAction, FileChange};

/// The longest name, in bytes, that common disks take.
const MAX_NAME_BYTES: usize = 255;

#[derive(Clone, Default)]
pub(in crate::gate) struct Stage(RefCell<BTreeMap<PathBuf, Entry>>);

#[derive(Clone)]
struct Entry {
    /// What the disk has there.
    was: Option<FileType>,
    state: State,
    modified: i64,
}

#[derive(Clone)]
pub(super) enum State {
    /// With `follows`, the content comes after that many bytes which the disk holds.
    File {
        follows: Option<i64>,
        content: Rc<Vec<u8>>,
    },
    Folder,
    Removed,
}

impl Entry {
    fn status(&self) -> Option<Status> {
        let (kind, size) = match &self.state {
            State::File { follows, content } => {
                (FileType::RegularFile, follows.unwrap_or(0).saturating_add(content.len() as i64))
            }
            State::Folder => (FileType::Directory, 0),
            State::Removed => return None,
        };
        Some(Status { kind, size, modified: self.modified, permissions: None })
    }
}

impl Stage {
    pub(super) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub(super) fn state(&self, real: &Path) -> Option<State> {
        self.0.borrow().get(real).map(|entry| entry.state.clone())
    }

    /// Whether there is an entry for a path at which the disk has no folder.
    pub(super) fn is_new(&self, real: &Path) -> bool {
        self.0.borrow().get(real).is_some_and(|entry| entry.was != Some(FileType::Directory))
    }

    /// What is at a path, if the stage has a say in it.
    pub(super) fn status(&self, real: &Path) -> Option<Option<Status>> {
        self.0.borrow().get(real).map(Entry::status)
    }

    /// The names directly in a folder that the stage has a say in.
    pub(super) fn within(&self, folder: &Path) -> BTreeMap<OsString, Option<Status>> {
        let entries = self.0.borrow();
        (entries.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded)))
            .take_while(|(path, _)| path.starts_with(folder))
            .filter(|(path, _)| path.parent() == Some(folder))
            .filter_map(|(path, entry)| Some((path.file_name()?.to_owned(), entry.status())))
            .collect()
    }

    /// Holds a change, or fails as the disk would for what is in its way.
    pub(super) fn hold(&self, place: &Place, change: Change) -> io::Result<()> {
        if place.missing.iter().chain([&place.name]).any(|name| name.len() > MAX_NAME_BYTES) {
            return Err(Errno::NAMETOOLONG.into());
        }
        let (real, status) = (&*place.real, place.status()?);
        let file =
            |follows, content: &[u8]| State::File { follows, content: content.to_vec().into() };
        let state = match change {
            Change::Replace { content, .. } => file(None, content),
            Change::Append(more) => {
                status.as_ref().map_or(Ok(()), Status::require_regular)?;
                if let Some(Entry { state: State::File { content, .. }, .. }) =
                    self.0.borrow_mut().get_mut(real)
                {
                    Rc::make_mut(content).extend_from_slice(more);
                    return Ok(());
                }
                file(status.map(|status| status.size), more)
            }
            Change::MakeFolder => State::Folder,
            Change::RemoveFile => State::Removed,
            Change::RemoveFolder(contents) => {
                self.remove_contents(place, contents)?;
                State::Removed
            }
        };
        self.make_parents(place)?;
        self.set(real, status.map(|status| status.kind), state);
        Ok(())
    }

    fn make_parents(&self, place: &Place) -> io::Result<()> {
        let absent = place.real.ancestors().skip(1).take(place.absent_folders());
        let Some(outermost) = absent.clone().last().or(place.real.parent()) else { return Ok(()) };
        // What is absent as a folder may be there as a file, or lie below one.
        for folder in outermost.ancestors().take(2) {
            let kind = Place::find(folder, LastLink::Itself, self)?.kind()?;
            if kind.is_some_and(|kind| !kind.is_dir()) {
                return Err(Errno::NOTDIR.into());
            }
        }
        absent.for_each(|folder| self.set(folder, None, State::Folder));
        Ok(())
    }

    fn remove_contents(&self, folder: &Place, contents: &[Removal]) -> io::Result<()> {
        if contents.is_empty() && !walk::list(folder)?.is_empty() {
            return Err(Errno::NOTEMPTY.into());
        }
        let (mut path, mut depth) = (folder.real.clone(), 0);
        for item in contents {
            for _ in item.depth..depth {
                path.pop();
            }
            path.push(&item.name);
            depth = item.depth + 1;
            let kind = if item.is_folder { FileType::Directory } else { FileType::RegularFile };
            self.set(&path, Some(kind), State::Removed);
        }
        Ok(())
    }

    /// `found` is what the program saw there, which is the disk's unless there is an entry.
    fn set(&self, real: &Path, found: Option<FileType>, state: State) {
        let mut entries = self.0.borrow_mut();
        let was = entries.get(real).map_or(found, |entry| entry.was);
        let modified =
            SystemTime::UNIX_EPOCH.elapsed().map_or(0, |age| age.as_secs().cast_signed());
        entries.insert(real.to_owned(), Entry { was, state, modified });
    }
}

impl Files<'_> {
    pub(in crate::gate) fn take_staged(&self) -> Vec<FileChange> {
        let (mut removals, mut additions) = (Vec::new(), Vec::new());
        for (path, Entry { was, state, .. }) in self.gate.stage.0.take() {
            let removal = match (was, &state) {
                (Some(FileType::Directory), State::Folder) => continue,
                (Some(FileType::Directory), _) => Some(FileAction::RemoveFolder),
                (None, _) | (Some(_), State::File { .. }) => None,
                (Some(_), _) => Some(FileAction::RemoveFile),
            };
            let addition = match state {
                State::File { follows: None, content } => {
                    Some(FileAction::Write(Rc::unwrap_or_clone(content)))
                }
                State::File { content, .. } => {
                    Some(FileAction::Append(Rc::unwrap_or_clone(content)))
                }
                // A folder above the grant is made only by the write that needs it.
                State::Folder => self.may(Access::Write, &path).then_some(FileAction::MakeFolder),
                State::Removed => None,
            };
            let change = |action| FileChange { path: path.clone(), action };
            removals.extend(removal.map(change));
            additions.extend(addition.map(change));
        }
        removals.into_iter().rev().chain(additions).collect()
    }
}
