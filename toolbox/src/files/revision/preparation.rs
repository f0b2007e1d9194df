//! Pairing each change with what it would replace.
//!
//! Invariant: the disk is only read, and a folder's step comes before those of what is put in it.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use synsema_runtime::{FileAction, FileChange};

use super::bytes::Keeper;
use super::error::RevisionError;
use super::location::Location;
use crate::model::{Bytes, Content, Difference};

/// The most that the old and new content of one revision may come to.
const MAX_MEBIBYTES: u64 = 768;

pub(super) fn steps_for(
    changes: Vec<FileChange>,
    keeper: Keeper,
) -> Result<Vec<Difference>, RevisionError> {
    let mut builder = Builder {
        steps: Vec::new(),
        removed: HashSet::new(),
        new_folders: HashSet::new(),
        bytes_left: MAX_MEBIBYTES << 20,
        keeper,
    };
    for FileChange { path, action } in changes {
        builder.add(&path, action).map_err(|cause| RevisionError::cannot_change(&path, cause))?;
    }
    Ok(builder.steps)
}

struct Builder<'a> {
    steps: Vec<Difference>,
    /// What the steps so far remove. The disk still has it.
    removed: HashSet<PathBuf>,
    /// The folders that the steps so far make. The disk may lack them.
    new_folders: HashSet<PathBuf>,
    bytes_left: u64,
    keeper: Keeper<'a>,
}

impl Builder<'_> {
    fn add(&mut self, path: &Path, action: FileAction) -> io::Result<()> {
        let location = Location::open(path)?;
        let step = self.step_for(path, &location, action)?;

        if matches!(step.new, Content::Absent) {
            self.removed.insert(path.to_owned());
        } else if let Some(parent) = path.parent()
            && !location.has_folder()
            && !self.new_folders.contains(parent)
        {
            // A missing folder gets a step of its own, so that undoing removes it too.
            self.add(parent, FileAction::MakeFolder)?;
        }
        if matches!(step.new, Content::Folder(_)) {
            self.new_folders.insert(path.to_owned());
        }
        self.steps.push(step);
        Ok(())
    }

    fn step_for(
        &mut self,
        path: &Path,
        location: &Location,
        action: FileAction,
    ) -> io::Result<Difference> {
        let step = |old, new| Difference { path: path.to_owned(), old, new };
        match action {
            FileAction::Append(added) => {
                let status = location.status()?.ok_or(io::ErrorKind::NotFound)?;
                let size = status.st_size.cast_unsigned();
                let nothing = Bytes::Inline(Vec::new());
                Ok(step(Content::Tail(size, nothing), Content::Tail(size, self.keep(&added)?)))
            }
            FileAction::Write(bytes) => {
                let old = self.old_content(path, location)?;
                let attributes = match old {
                    Content::Folder(_) => return Err(io::ErrorKind::IsADirectory.into()),
                    Content::File(_, attributes) => attributes,
                    Content::Absent | Content::Link(_) | Content::Tail(..) => None,
                };
                Ok(step(old, Content::File(self.keep(&bytes)?, attributes)))
            }
            FileAction::MakeFolder => {
                let old = self.old_content(path, location)?;
                if !matches!(old, Content::Absent | Content::Folder(_)) {
                    return Err(io::ErrorKind::AlreadyExists.into());
                }
                Ok(step(old, Content::Folder(None)))
            }
            FileAction::RemoveFile | FileAction::RemoveFolder => {
                Ok(step(self.old_content(path, location)?, Content::Absent))
            }
        }
    }

    /// What a path will hold once the steps so far are made.
    fn old_content(&mut self, path: &Path, location: &Location) -> io::Result<Content> {
        if self.removed.contains(path) {
            return Ok(Content::Absent);
        }
        // A file that is too large is refused before any of it is read.
        self.reserve(location.file_size()?.unwrap_or(0))?;
        location.content(&mut self.keeper)
    }

    fn keep(&mut self, bytes: &[u8]) -> io::Result<Bytes> {
        self.reserve(bytes.len() as u64)?;
        self.keeper.keep(bytes, bytes.len() as u64)
    }

    fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        if bytes > self.bytes_left {
            let message = format!("one call may write and replace at most {MAX_MEBIBYTES} MiB");
            return Err(io::Error::other(message));
        }
        self.bytes_left -= bytes;
        Ok(())
    }
}
