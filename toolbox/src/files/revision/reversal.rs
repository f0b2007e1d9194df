//! Undoing revisions that were made some time ago.
//!
//! Invariant: a reversal is given only if every path still holds what the revisions left there.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use super::error::RevisionError;
use super::location::Location;
use crate::model::{Content, Difference};
use crate::store::Store;

/// The steps that undo these, which were made in this order.
pub(super) fn steps_undoing(
    made: impl DoubleEndedIterator<Item = Difference>,
    store: &dyn Store,
) -> Result<Vec<Difference>, RevisionError> {
    let mut steps = Vec::new();
    let mut checked = HashSet::new();
    let mut removed = HashSet::new();
    for Difference { path, old, new } in made.rev() {
        let step = Difference { path, old: new, new: old };
        // Only the last change to a path can be compared with the disk, and it comes first here.
        if checked.insert(step.path.clone()) {
            let failed = |cause| RevisionError::cannot_change(&step.path, cause);
            let location = Location::open(&step.path).map_err(failed)?;
            if !location.holds(&step.old, store).map_err(failed)? {
                return Err(RevisionError::ChangedSince(step.path));
            }
            if removes_folder_in_use(&step, &location, &removed).map_err(failed)? {
                continue;
            }
        }
        if matches!(step.new, Content::Absent) {
            removed.insert(step.path.clone());
        }
        steps.push(step);
    }
    Ok(steps)
}

/// Whether the step removes a folder that holds something which the steps before it leave there.
fn removes_folder_in_use(
    step: &Difference,
    location: &Location,
    removed: &HashSet<PathBuf>,
) -> io::Result<bool> {
    if !matches!((&step.old, &step.new), (Content::Folder(_), Content::Absent)) {
        return Ok(false);
    }
    let names = location.names()?;
    Ok(names.iter().any(|name| !removed.contains(&step.path.join(name))))
}
