//! Undoing revisions that were made some time ago.
//!
//! Invariant: a reversal is given only if every path still holds what the revisions left there.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use super::change::draft_name;
use super::revision::{Difference, Revision, failed};
use super::transition::{Content, Spot};
use crate::error::{Error, Result};

impl Revision {
    /// The revision that undoes these, which were made in this order. Nothing is written. A folder
    /// that they made stays if others have put files in it.
    pub fn reversing(revisions: Vec<Self>) -> Result<Self> {
        let draft = draft_name().map_err(|cause| Error::new(cause.to_string()))?;
        let (mut steps, mut seen, mut removed) = (Vec::new(), HashSet::new(), HashSet::new());
        for Difference { path, old, new } in revisions.into_iter().flat_map(|it| it.steps).rev() {
            let step = Difference { path, old: new, new: old };
            let cannot = |cause| failed(&step.path, &cause);
            if seen.insert(step.path.clone()) {
                let spot = Spot::at(&step.path).map_err(cannot)?;
                if !spot.holds(&step.old).map_err(cannot)? {
                    fail!("{} has been changed since", step.path.display());
                }
                if strands_files(&step, &spot, &removed).map_err(cannot)? {
                    continue;
                }
            }
            if matches!(step.new, Content::Absent) {
                removed.insert(step.path.clone());
            }
            steps.push(step);
        }
        Ok(Self { draft, steps, is_reversal: true })
    }

    /// Whether it came from [`Self::reversing`].
    pub fn is_reversal(&self) -> bool {
        self.is_reversal
    }
}

fn strands_files(step: &Difference, spot: &Spot, removed: &HashSet<PathBuf>) -> io::Result<bool> {
    Ok(matches!((&step.old, &step.new), (Content::Folder(_), Content::Absent))
        && spot.names()?.any(|name| !removed.contains(&step.path.join(name))))
}
