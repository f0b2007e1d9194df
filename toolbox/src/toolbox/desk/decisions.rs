//! Committing, rejecting and undoing, as one actor.

use super::plans::{OWN_PLAN, explain, require_right_to_undo};
use super::{Desk, DeskError};
use crate::call::Context;
use crate::model::{CallError, PlanError, PlanId, PlanState};
use crate::policy::PlanRights;

/// The most of a reason, which the agent is given.
const MAX_REASON_CHARACTERS: usize = 2_000;

impl Desk {
    /// Succeeds if this actor's commit used the plan up, even if its call then failed. The plan has the result.
    pub fn commit(&self, id: &PlanId) -> Result<(), DeskError> {
        let context = self.admin.0.lenient_context()?;
        let rights = self.require_right_to_decide(&context, id)?;
        let fault = match self.admin.commit(id, &self.actor) {
            Ok(answer) => match answer.and_then(|answer| answer.result.err()) {
                None => return Ok(()),
                Some(error) if self.has_failed_by_own_commit(&context, id, &error)? => {
                    return Ok(());
                }
                Some(error) => error.into(),
            },
            Err(fault) => fault,
        };
        Err(explain_decision(&context, id, fault, &rights))
    }

    /// A reason that is blank counts as none.
    pub fn reject(&self, id: &PlanId, reason: Option<&str>) -> Result<(), DeskError> {
        let context = self.admin.0.lenient_context()?;
        let rights = self.require_right_to_decide(&context, id)?;
        let reason = reason.map(str::trim).filter(|reason| !reason.is_empty());
        if reason.is_some_and(|reason| reason.chars().count() > MAX_REASON_CHARACTERS) {
            let limit = format!("a reason has at most {MAX_REASON_CHARACTERS} characters");
            return Err(DeskError::Conflict(limit));
        }
        let rejected = self.admin.reject(id, &self.actor, reason);
        rejected.map_err(|fault| explain_decision(&context, id, fault, &rights))
    }

    /// Restores the files of a plan that took no step.
    pub fn undo(&self, id: &PlanId) -> Result<(), DeskError> {
        let context = self.admin.0.lenient_context()?;
        let (stored, rights) = self.find(&context, id)?;
        require_right_to_undo(&context, &stored, &rights)?;
        self.admin.undo(id, &self.actor).map_err(|fault| explain(fault, &rights))
    }

    fn require_right_to_decide(
        &self,
        context: &Context,
        id: &PlanId,
    ) -> Result<PlanRights<'_>, DeskError> {
        let (_, rights) = self.find(context, id)?;
        if !rights.may_decide {
            return Err(DeskError::Forbidden(OWN_PLAN));
        }
        Ok(rights)
    }

    /// A commit that lost a race was refused before it ran, whatever then became of the winner's.
    fn has_failed_by_own_commit(
        &self,
        context: &Context,
        id: &PlanId,
        error: &CallError,
    ) -> Result<bool, DeskError> {
        if matches!(error, CallError::Refused(_) | CallError::Busy(_)) {
            return Ok(false);
        }
        let Some(plan) = context.store.plan(id)? else { return Ok(false) };
        Ok(plan.state == PlanState::Failed && plan.progress.actor == Some(self.actor.to_string()))
    }
}

/// Whoever came second is told who came first.
fn explain_decision(
    context: &Context,
    id: &PlanId,
    fault: PlanError,
    rights: &PlanRights,
) -> DeskError {
    if let Ok(Some(plan)) = context.store.plan(id)
        && let Some(actor) = &plan.progress.actor
    {
        let verb = if plan.state == PlanState::Rejected { "rejected" } else { "committed" };
        return DeskError::Conflict(format!("{actor} has already {verb} this plan"));
    }
    explain(fault, rights)
}
