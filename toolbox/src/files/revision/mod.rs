//! Working out, making and taking back a [`Revision`].
//!
//! Invariant: making or taking back a revision gives the same result from wherever an earlier
//! attempt at either stopped.

mod bytes;
mod error;
mod location;
mod preparation;
mod reversal;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;

use bytes::Keeper;
pub(crate) use bytes::load;
use error::RevisionError;
use location::{Location, Pass};
use synsema_runtime::internal::disk;
use synsema_runtime::{FileAction, FileChange};

use crate::model::{Content, Revision};
use crate::store::Store;

/// Reads what the changes would replace. No file is written. Large files are copied into the store;
/// with none, they are held in memory.
pub(crate) fn prepare(
    changes: Vec<FileChange>,
    store: Option<&dyn Store>,
) -> Result<Revision, RevisionError> {
    let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
    let differences = preparation::steps_for(changes, Keeper::new(store))?;
    Ok(Revision { draft, differences, is_reversal: false })
}

/// As [`prepare`], for a person to look at. A plan is stale if a file that it adds to is gone, and it must
/// still be possible to show it, so such a file is shown as new.
pub(crate) fn prepare_to_show(mut changes: Vec<FileChange>) -> Result<Revision, RevisionError> {
    for change in changes.iter_mut().filter(|change| !change.path.exists()) {
        if let FileAction::Append(added) = &mut change.action {
            change.action = FileAction::Write(std::mem::take(added));
        }
    }
    prepare(changes, None)
}

/// The revision that undoes these, which were made in this order. Nothing is written. A folder that
/// they made stays if others have put files in it.
pub(crate) fn reverse(
    revisions: Vec<Revision>,
    store: &dyn Store,
) -> Result<Revision, RevisionError> {
    let draft = disk::draft_name().map_err(RevisionError::NoDraftName)?;
    let made = revisions.into_iter().flat_map(|revision| revision.differences);
    let differences = reversal::steps_undoing(made, store)?;
    Ok(Revision { draft, differences, is_reversal: true })
}

/// Makes a revision. Gives the paths that it skipped because someone else has changed them.
pub(super) fn make<'a>(
    revision: &'a Revision,
    store: &dyn Store,
) -> Result<Skipped<'a>, RevisionError> {
    apply(forwards(revision), &Pass { store, draft: &revision.draft, follows_another: false })
}

/// As [`make`], from wherever an earlier attempt stopped.
pub(super) fn resume<'a>(
    revision: &'a Revision,
    store: &dyn Store,
) -> Result<Skipped<'a>, RevisionError> {
    apply(forwards(revision), &Pass { store, draft: &revision.draft, follows_another: true })
}

/// The reverse of [`resume`].
pub(super) fn take_back<'a>(
    revision: &'a Revision,
    store: &dyn Store,
) -> Result<Skipped<'a>, RevisionError> {
    let backwards = forwards(revision).rev().map(|(path, old, new)| (path, new, old));
    apply(backwards, &Pass { store, draft: &revision.draft, follows_another: true })
}

type Skipped<'a> = BTreeSet<&'a Path>;

fn forwards(revision: &Revision) -> impl DoubleEndedIterator<Item = (&Path, &Content, &Content)> {
    revision.differences.iter().map(|step| (&*step.path, &step.old, &step.new))
}

fn apply<'a>(
    transitions: impl Iterator<Item = (&'a Path, &'a Content, &'a Content)>,
    pass: &Pass,
) -> Result<Skipped<'a>, RevisionError> {
    let mut skipped = BTreeSet::new();
    for (path, from, to) in transitions {
        let failed = |cause| RevisionError::cannot_change(path, cause);
        let location = Location::open(path).map_err(failed)?;
        let is_done = location.transition(from, to, pass).map_err(failed)?;
        // A file that becomes a folder has two steps, and the last one decides.
        if is_done {
            skipped.remove(path);
        } else {
            skipped.insert(path);
        }
    }
    Ok(skipped)
}
