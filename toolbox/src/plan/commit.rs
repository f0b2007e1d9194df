//! Deciding a pending plan.
//!
//! Invariant: a plan is found fresh and used up under one hold of its claim, so of two decisions that race,
//! the second finds it decided.

use super::Preview;
use super::standing::{Present, find};
use crate::call::{self, Commit, Context};
use crate::files::{Claim, Writer, read_set, redactor_for_plan};
use crate::folder::Snapshot;
use crate::model::{
    Actor, Answer, CallError, Event, PlanError, PlanId, PlanState, Proposal, Request, StoredPlan,
};

pub(crate) fn preview_commit(context: &Context, id: &PlanId) -> Result<Preview, PlanError> {
    let plan = find_fresh(context, &mut context.snapshot(), id)?;
    Preview::of_proposal(context, plan)
}

/// Gives the call's answer if the plan has a step, and so its call ran again.
pub(crate) fn commit(
    context: &Context,
    id: &PlanId,
    actor: &Actor,
) -> Result<Option<Answer>, PlanError> {
    let plan = find_fresh(context, &mut context.snapshot(), id)?;
    let proposal = context.store.proposal(id)?.ok_or(PlanError::State(plan.state))?;
    if plan.heading.call.step.is_some() {
        return Ok(Some(run_again(context, &plan, &proposal, actor)));
    }

    let mut claims = vec![Claim::of_plan(id)];
    claims.extend(proposal.read_set.keys().map(|read| Claim::to_read(read_set::path_of(read))));
    claims.extend(proposal.changes.iter().map(|change| Claim::to_write(&change.path)));
    let ticket = context.take_turn(&claims)?;
    find_fresh(context, &mut context.snapshot(), id)?;
    let writer = Writer {
        _ticket: &ticket,
        subject: &plan.heading.subject,
        redactor: &redactor_for_plan(&*context.store, id)?,
        decision: Some(Event::Commit { actor: actor.clone() }),
        step: None,
    };
    context.journal.apply(writer, proposal.changes)?;
    Ok(None)
}

/// It needs no turn: a commit that is under way uses the plan up in one operation, and only if it is
/// still pending.
pub(crate) fn reject(
    context: &Context,
    id: &PlanId,
    actor: &Actor,
    reason: Option<&str>,
) -> Result<(), PlanError> {
    let plan = find_pending(context, id)?;
    let rejection = Event::Rejection { actor: actor.clone(), reason: reason.map(str::to_owned) };
    context.store.record(&plan.heading.subject, &rejection)?;
    Ok(())
}

fn run_again(context: &Context, plan: &StoredPlan, proposal: &Proposal, actor: &Actor) -> Answer {
    let request = Request {
        tool: plan.heading.subject.tool.clone().unwrap_or_default(),
        arguments: proposal.arguments.clone(),
        ctx: proposal.ctx.clone(),
        caller: proposal.caller.clone(),
        preview: false,
        withheld_variable: None,
    };
    let recheck = &|snapshot: &mut Snapshot| find_fresh(context, snapshot, &plan.id).map(drop);
    let private_reads = &plan.heading.call.private_reads;
    call::call(
        context,
        &request,
        Some(&Commit { plan: &plan.id, proposal, private_reads, actor, recheck }),
    )
}

fn find_pending(context: &Context, id: &PlanId) -> Result<StoredPlan, PlanError> {
    let plan = find(context, id)?;
    if plan.state != PlanState::Pending {
        return Err(PlanError::State(plan.state));
    }
    Ok(plan)
}

/// A pending plan, if all that it rests on is as it was, and the toolbox is approved.
fn find_fresh(
    context: &Context,
    snapshot: &mut Snapshot,
    id: &PlanId,
) -> Result<StoredPlan, PlanError> {
    let plan = find_pending(context, id)?;
    if let Some(changed) = Present::new(context, snapshot)?.what_has_changed(&plan)? {
        return Err(PlanError::Stale(changed));
    }
    context.require_approval(snapshot).map_err(CallError::from)?;
    Ok(plan)
}
