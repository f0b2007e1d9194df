//! Restoring a plan's files.
//!
//! Invariant: all of them are restored or none is. No tool runs, so no approval is needed.

use super::Preview;
use super::standing::find;
use crate::call::Context;
use crate::files::{Claim, Writer, redactor_for_plan, revision};
use crate::model::{Actor, Event, PlanError, PlanId, PlanState, Revision, StoredPlan};

pub(crate) fn preview_undo(context: &Context, id: &PlanId) -> Result<Preview, PlanError> {
    let (plan, reversal) = find_reversal(context, id)?;
    Preview::new(context, plan, &[reversal])
}

pub(crate) fn undo(context: &Context, id: &PlanId, actor: &Actor) -> Result<(), PlanError> {
    let mut claims = vec![Claim::of_plan(id)];
    for revision in context.store.revisions(id)? {
        claims.extend(
            revision.differences.iter().map(|difference| Claim::to_write(&difference.path)),
        );
    }
    // A commit that was killed is noted first, since this claim would pass for that commit's.
    find(context, id)?;
    let ticket = context.take_turn(&claims)?;
    let (plan, reversal) = find_reversal(context, id)?;
    let writer = Writer {
        _ticket: &ticket,
        subject: &plan.heading.subject,
        redactor: &redactor_for_plan(&*context.store, id)?,
        decision: Some(Event::Undo { actor: actor.clone() }),
        step: None,
    };
    Ok(context.journal.restore(writer, &reversal)?)
}

/// A plan, and the revision that would undo it.
fn find_reversal(context: &Context, id: &PlanId) -> Result<(StoredPlan, Revision), PlanError> {
    let store = &*context.store;
    let plan = find(context, id)?;
    if !matches!(plan.state, PlanState::Applied | PlanState::Committed | PlanState::Failed) {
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
