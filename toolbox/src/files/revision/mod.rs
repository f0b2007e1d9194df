//! Working out, making and taking back a [`Revision`].
//!
//! Invariant: making or taking back a revision gives the same result from wherever an earlier
//! attempt at either stopped.

mod error;
mod location;
mod preparation;
mod reversal;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use error::RevisionError;
use location::Location;
use synsema_runtime::FileChange;
use synsema_runtime::internal::disk;

use crate::model::{Content, Revision};

/// Reads what the changes would replace. Nothing is written.
pub(crate) fn prepare(changes: Vec<FileChange>) -> Result<Revision, RevisionError> {
    let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
    let differences = preparation::steps_for(changes)?;
    Ok(Revision { draft, differences, is_reversal: false })
}

/// The revision that undoes these, which were made in this order. Nothing is written. A folder that
/// they made stays if others have put files in it.
pub(crate) fn reverse(revisions: Vec<Revision>) -> Result<Revision, RevisionError> {
    let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
    let made = revisions.into_iter().flat_map(|revision| revision.differences);
    let differences = reversal::steps_undoing(made)?;
    Ok(Revision { draft, differences, is_reversal: true })
}

/// Makes what is not yet made. Gives the paths that it skipped because someone else has changed them.
pub(super) fn make(revision: &Revision) -> Result<BTreeSet<&Path>, RevisionError> {
    let forwards = revision.differences.iter();
    apply(forwards.map(|step| (&*step.path, &step.old, &step.new)), &revision.draft)
}

/// The reverse of [`make`].
pub(super) fn take_back(revision: &Revision) -> Result<BTreeSet<&Path>, RevisionError> {
    let backwards = revision.differences.iter().rev();
    apply(backwards.map(|step| (&*step.path, &step.new, &step.old)), &revision.draft)
}

fn apply<'a>(
    transitions: impl Iterator<Item = (&'a Path, &'a Content, &'a Content)>,
    draft: &str,
) -> Result<BTreeSet<&'a Path>, RevisionError> {
    let mut skipped = BTreeSet::new();
    for (path, from, to) in transitions {
        let failed = |cause| RevisionError::cannot_change(path, cause);
        let location = Location::open(path).map_err(failed)?;
        let is_done = location.transition(from, to, draft).map_err(failed)?;
        // A file that becomes a folder has two steps, and the last one decides.
        if is_done {
            skipped.remove(path);
        } else {
            skipped.insert(path);
        }
    }
    Ok(skipped)
}
