//! Committing a pending plan.
//!
//! Invariant: a plan is found fresh and used up under one hold of the toolbox's lock, so of two
//! commits that race, the second finds it committed.

use super::{Preview, find};
use crate::approval::require_approval;
use crate::call::{self, Commit, Context};
use crate::files::{Lock, read_set, redactor_for_plan};
use crate::folder::Snapshot;
use crate::model::{
    Answer, Event, PlanError, PlanId, PlanState, Proposal, Request, StoredPlan, shown_path,
};

pub(crate) fn preview_commit(context: &Context, id: &PlanId) -> Result<Preview, PlanError> {
    let (plan, proposal) = find_fresh(context, &mut context.snapshot(), id)?;
    Preview::of_changes(context, plan, proposal.changes)
}

/// Gives the call's answer if the plan has a step, and so its call ran again.
pub(crate) fn commit(context: &Context, id: &PlanId) -> Result<Option<Answer>, PlanError> {
    let lock = context.journal.lock()?;
    let (plan, proposal) = find_fresh(context, &mut context.snapshot(), id)?;
    if plan.heading.call.step.is_some() {
        // The call takes the lock itself, and claims the plan under it.
        drop(lock);
        return Ok(Some(run_afresh(context, plan, proposal)));
    }

    let subject = &plan.heading.subject;
    let redactor = redactor_for_plan(&*context.store, id)?;
    context.store.record(subject, &Event::Commit)?;
    context.journal.apply(&lock, subject, &redactor, proposal.changes, None)?;
    Ok(None)
}

fn run_afresh(context: &Context, plan: StoredPlan, proposal: Proposal) -> Answer {
    let request = Request {
        tool: plan.heading.subject.tool.unwrap_or_default(),
        arguments: proposal.arguments,
        ctx: proposal.ctx,
        caller: proposal.caller,
        preview: false,
        withheld_variable: proposal.withheld_variable,
    };
    let claim = |_held: &Lock, snapshot: &mut Snapshot| {
        let (plan, _) = find_fresh(context, snapshot, &plan.id)?;
        Ok(context.store.claim_plan(&plan.id, &plan.heading.subject)?)
    };
    let commit =
        Commit { plan: plan.id.clone(), spending_caps: proposal.spending_caps, claim: &claim };
    call::call(context, &request, Some(&commit))
}

/// A pending plan, if the toolbox and all that its call read are as they were.
fn find_fresh(
    context: &Context,
    snapshot: &mut Snapshot,
    id: &PlanId,
) -> Result<(StoredPlan, Proposal), PlanError> {
    let plan = find(&*context.store, id)?;
    if plan.state != PlanState::Pending {
        return Err(PlanError::State(plan.state));
    }
    let proposal = context.store.proposal(id)?.ok_or(PlanError::State(plan.state))?;
    let approval = require_approval(snapshot, &*context.store);
    // An approval of 0.1.0 may have covered files that the digest leaves out today.
    let is_same_approval =
        approval.as_ref().is_ok_and(|approval| approval.digest == proposal.digest);
    if !is_same_approval && proposal.digest != snapshot.digest().into() {
        return Err(PlanError::Stale("the toolbox".into()));
    }
    approval?;
    if let Some(path) = read_set::first_changed(&proposal.read_set) {
        return Err(PlanError::Stale(format!("`{}`", shown_path(path, snapshot.root()))));
    }
    Ok((plan, proposal))
}
