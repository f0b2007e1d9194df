//! A call's file changes, in a form that a journal can keep.
//!
//! Invariant: making or taking back a revision gives the same result from wherever an earlier
//! attempt at either stopped.
//!
//! Invariant: [`Revision`], [`Difference`] and [`Content`] are a stored format. Journals and plans
//! hold them as MessagePack, so the names and types of their fields and variants must stay
//! byte-compatible. A new field needs a default.

mod content;
mod error;
mod location;
mod preparation;
mod reversal;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_runtime::FileChange;
use synsema_runtime::internal::disk;

pub(crate) use content::Content;
pub(crate) use error::RevisionError;

use location::Location;

/// What some paths hold, and what they are to hold. It checks no grant: the caller must have asked
/// a [`Judge`](synsema_runtime::internal::Judge).
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Revision {
    /// The name under which a file is written before it is put in place. It is stored so that
    /// recovery can remove the draft of an attempt that was killed.
    draft: String,
    steps: Vec<Difference>,
    #[serde(default)]
    is_reversal: bool,
}

/// One step of a [`Revision`].
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Difference {
    /// Absolute, with no link among its folders.
    pub(crate) path: PathBuf,
    /// What is there before.
    pub(crate) old: Content,
    /// What is there after.
    pub(crate) new: Content,
}

impl Revision {
    /// Reads what the changes would replace. Nothing is written.
    pub(crate) fn prepare(changes: Vec<FileChange>) -> Result<Self, RevisionError> {
        let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
        let steps = preparation::steps_for(changes)?;
        Ok(Self { draft, steps, is_reversal: false })
    }

    /// The revision that undoes these, which were made in this order. Nothing is written. A folder
    /// that they made stays if others have put files in it.
    pub(crate) fn reversing(revisions: Vec<Self>) -> Result<Self, RevisionError> {
        let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
        let made = revisions.into_iter().flat_map(|revision| revision.steps);
        let steps = reversal::steps_undoing(made)?;
        Ok(Self { draft, steps, is_reversal: true })
    }

    /// Whether it came from [`Self::reversing`].
    pub(crate) fn is_reversal(&self) -> bool {
        self.is_reversal
    }

    /// Its steps, in the order in which they are made.
    pub(crate) fn differences(&self) -> &[Difference] {
        &self.steps
    }

    /// Makes what is not yet made. Gives the paths that it skipped because someone else has
    /// changed them.
    pub(crate) fn make(&self) -> Result<BTreeSet<&Path>, RevisionError> {
        self.apply(self.steps.iter().map(|step| (&*step.path, &step.old, &step.new)))
    }

    /// The reverse of [`Self::make`].
    pub(crate) fn take_back(&self) -> Result<BTreeSet<&Path>, RevisionError> {
        self.apply(self.steps.iter().rev().map(|step| (&*step.path, &step.new, &step.old)))
    }

    fn apply<'a>(
        &self,
        transitions: impl Iterator<Item = (&'a Path, &'a Content, &'a Content)>,
    ) -> Result<BTreeSet<&'a Path>, RevisionError> {
        let mut skipped = BTreeSet::new();
        for (path, from, to) in transitions {
            let failed = |cause| RevisionError::cannot_change(path, cause);
            let location = Location::open(path).map_err(failed)?;
            let is_done = location.transition(from, to, &self.draft).map_err(failed)?;
            // A file that becomes a folder has two steps, and the last one decides.
            if is_done {
                skipped.remove(path);
            } else {
                skipped.insert(path);
            }
        }
        Ok(skipped)
    }
}
