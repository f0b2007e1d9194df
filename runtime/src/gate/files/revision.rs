//! A supervised run's changes, in a form that a journal can keep.
//!
//! Invariant: making or taking back a revision gives the same result from wherever an earlier
//! attempt at either stopped.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::draft_name;
use super::fault;
use super::transition::{Content, Spot};
use crate::error::{Error, Result};
use crate::gate::{FileAction, FileChange};

/// The most that the old and new content of one revision may come to.
const MAX_MEBIBYTES: u64 = 768;

/// What some paths hold, and what they are to hold. It judges nothing: see [`Judge`](crate::internal::Judge).
#[derive(Debug, Serialize, Deserialize)]
pub struct Revision {
    /// The name under which a file is written before it is put in place.
    pub(super) draft: String,
    pub(super) steps: Vec<Difference>,
    #[serde(default)]
    pub(super) is_reversal: bool,
}

/// One step of a [`Revision`].
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// Absolute, with no link among its folders.
    pub path: PathBuf,
    /// What is there before.
    pub old: Content,
    /// What is there after.
    pub new: Content,
}

impl Revision {
    /// Reads what the changes would replace. Nothing is written.
    pub fn prepare(changes: Vec<FileChange>) -> Result<Self> {
        let draft = draft_name().map_err(|cause| Error::new(cause.to_string()))?;
        let mut plan = Plan { room: MAX_MEBIBYTES << 20, ..Plan::default() };
        for FileChange { path, action } in changes {
            plan.add(&path, action).map_err(|cause| failed(&path, &cause))?;
        }
        Ok(Self { draft, steps: plan.steps, is_reversal: false })
    }

    /// Its steps, in the order in which they are made.
    pub fn differences(&self) -> &[Difference] {
        &self.steps
    }

    /// Makes what is not yet made. Gives the paths that it left alone, since someone else has
    /// changed them.
    pub fn make(&self) -> Result<BTreeSet<&Path>> {
        self.turn(self.steps.iter().map(|step| (&*step.path, &step.old, &step.new)))
    }

    /// The reverse of [`Self::make`].
    pub fn take_back(&self) -> Result<BTreeSet<&Path>> {
        self.turn(self.steps.iter().rev().map(|step| (&*step.path, &step.new, &step.old)))
    }

    fn turn<'a>(
        &self,
        steps: impl Iterator<Item = (&'a Path, &'a Content, &'a Content)>,
    ) -> Result<BTreeSet<&'a Path>> {
        let mut left_alone = BTreeSet::new();
        for (path, from, to) in steps {
            let turned = Spot::at(path).and_then(|spot| spot.turn(from, to, &self.draft));
            // A file that becomes a folder has two steps, and the last one tells.
            if turned.map_err(|cause| failed(path, &cause))? {
                left_alone.remove(path);
            } else {
                left_alone.insert(path);
            }
        }
        Ok(left_alone)
    }
}

#[derive(Default)]
struct Plan {
    steps: Vec<Difference>,
    removed: HashSet<PathBuf>,
    new_folders: HashSet<PathBuf>,
    room: u64,
}

impl Plan {
    fn add(&mut self, path: &Path, action: FileAction) -> io::Result<()> {
        let spot = Spot::at(path)?;
        let found = || match self.removed.contains(path) {
            true => Ok(Content::Absent),
            false => spot.content(self.room + 1),
        };
        let (old, new) = match action {
            FileAction::Append(more) => {
                let size = spot.status()?.ok_or(io::ErrorKind::NotFound)?.st_size.cast_unsigned();
                (Content::Tail(size, Vec::new()), Content::Tail(size, more))
            }
            FileAction::Write(bytes) => match found()? {
                Content::Folder(_) => return Err(io::ErrorKind::IsADirectory.into()),
                old @ Content::File(_, mode) => (old, Content::File(bytes, mode)),
                old => (old, Content::File(bytes, None)),
            },
            FileAction::MakeFolder => match found()? {
                old @ (Content::Absent | Content::Folder(_)) => (old, Content::Folder(None)),
                _ => return Err(io::ErrorKind::AlreadyExists.into()),
            },
            FileAction::RemoveFile | FileAction::RemoveFolder => (found()?, Content::Absent),
        };
        self.room = self.room.checked_sub(old.size() + new.size()).ok_or_else(|| {
            io::Error::other(format!("one call may write and replace at most {MAX_MEBIBYTES} MiB"))
        })?;
        if matches!(new, Content::Absent) {
            self.removed.insert(path.to_owned());
        } else if let Some(parent) = path.parent()
            && !spot.has_folder()
            && !self.new_folders.contains(parent)
        {
            self.add(parent, FileAction::MakeFolder)?;
        }
        if matches!(new, Content::Folder(_)) {
            self.new_folders.insert(path.to_owned());
        }
        self.steps.push(Difference { path: path.to_owned(), old, new });
        Ok(())
    }
}

pub(super) fn failed(path: &Path, cause: &io::Error) -> Error {
    fault::cannot("change", &path.to_string_lossy(), cause)
}
