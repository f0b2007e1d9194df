//! Restoring a plan's files.
//!
//! Invariant: all of them are restored or none is. No tool runs, so no approval is needed.

use super::{Preview, find};
use crate::call::Context;
use crate::files::{redactor_for_plan, revision};
use crate::model::{Event, PlanError, PlanId, PlanState, Revision, StoredPlan};
use crate::store::Store;

pub(crate) fn preview_undo(context: &Context, id: &PlanId) -> Result<Preview, PlanError> {
    let (plan, reversal) = find_reversal(&*context.store, id)?;
    Preview::new(context, plan, &[reversal])
}

pub(crate) fn undo(context: &Context, id: &PlanId) -> Result<(), PlanError> {
    let lock = context.journal.lock()?;
    let (plan, reversal) = find_reversal(&*context.store, id)?;
    let subject = &plan.heading.subject;
    let redactor = redactor_for_plan(&*context.store, id)?;
    context.store.record(subject, &Event::Undo)?;
    context.journal.restore(&lock, subject, &redactor, &reversal)?;
    Ok(())
}

/// A plan, and the revision that would undo it.
fn find_reversal(store: &dyn Store, id: &PlanId) -> Result<(StoredPlan, Revision), PlanError> {
    let plan = find(store, id)?;
    if !matches!(plan.state, PlanState::Applied | PlanState::Committed) {
        return Err(PlanError::State(plan.state));
    }
    let revisions = store.revisions(id)?;
    if revisions.is_empty() {
        return Err(PlanError::NothingWritten);
    }
    let reversal = revision::reverse(revisions, store)
        .map_err(|cause| PlanError::Edited(cause.to_string()))?;
    Ok((plan, reversal))
}
