//! Restoring a plan's files.
//!
//! Invariant: all of them are restored or none is. No tool runs, so no approval is needed.

use super::{PlanError, Preview, find};
use crate::files::revision::Revision;
use crate::store::{Event, Store, StoredPlan};
use crate::{PlanState, Toolbox};

impl Toolbox {
    /// What [`Self::undo`] would do, or why it would refuse.
    pub fn preview_undo(&self, id: &str) -> Result<Preview, PlanError> {
        let (plan, reversal) = reversal(&Store::open(self.root())?, id)?;
        Ok(Preview::new(plan, &[reversal], self.root()))
    }

    /// Puts back the bytes that a plan replaced, unless its files have been edited since.
    pub fn undo(&self, id: &str) -> Result<(), PlanError> {
        let store = Store::open(self.root())?;
        let lock = store.lock()?;
        let (plan, reversal) = reversal(&store, id)?;
        store.record(&plan.heading.subject, &Event::Undo)?;
        Ok(store.restore(&lock, &plan.heading.subject, &reversal)?)
    }
}

fn reversal(store: &Store, id: &str) -> Result<(StoredPlan, Revision), PlanError> {
    let plan = find(store, id)?;
    if !matches!(plan.state, PlanState::Applied | PlanState::Committed) {
        return Err(PlanError::State(plan.state));
    }
    let revisions = store.revisions(id)?;
    if revisions.is_empty() {
        return Err(PlanError::NothingWritten);
    }
    let reversal =
        Revision::reversing(revisions).map_err(|it| PlanError::Edited(it.to_string()))?;
    Ok((plan, reversal))
}
