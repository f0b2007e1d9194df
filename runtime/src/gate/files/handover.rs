//! Turning the stage into the list of changes that a supervisor makes.
//!
//! Invariant: the list is in the order that [`FileChange`] promises.

use std::path::Path;
use std::rc::Rc;

use rustix::fs::FileType;

use super::access::{Access, Files};
use super::stage::{StagedEntry, State};
use crate::gate::{FileAction, FileChange};

impl Files<'_> {
    /// Empties the stage, and gives what it would take to make the disk look as the stage did.
    pub(in crate::gate) fn take_staged(&self) -> Vec<FileChange> {
        let mut removals = Vec::new();
        let mut additions = Vec::new();
        for (path, entry) in self.gate.stage.take() {
            // A folder that was removed and made again is already there.
            if entry.kind_on_disk == Some(FileType::Directory)
                && matches!(entry.state, State::Folder)
            {
                continue;
            }
            if let Some(action) = removal(&entry) {
                removals.push(FileChange { path: path.clone(), action });
            }
            if let Some(action) = self.addition(&path, entry.state) {
                additions.push(FileChange { path, action });
            }
        }
        // The stage lists a folder before its contents, and they must be removed before it.
        removals.into_iter().rev().chain(additions).collect()
    }

    /// What must be put at a path, if anything.
    fn addition(&self, path: &Path, state: State) -> Option<FileAction> {
        match state {
            State::Written(content) => Some(FileAction::Write(Rc::unwrap_or_clone(content))),
            State::Appended { added, .. } => Some(FileAction::Append(Rc::unwrap_or_clone(added))),
            State::Folder if self.may(Access::Write, path) => Some(FileAction::MakeFolder),
            // A folder above the grant is made only by the write that needs it.
            State::Folder | State::Removed => None,
        }
    }
}

/// What must first be taken off the disk, if anything.
fn removal(entry: &StagedEntry) -> Option<FileAction> {
    if entry.kind_on_disk? == FileType::Directory {
        return Some(FileAction::RemoveFolder);
    }
    match entry.state {
        // A write replaces the old file or link in one step.
        State::Written(_) | State::Appended { .. } => None,
        State::Folder | State::Removed => Some(FileAction::RemoveFile),
    }
}
