//! Moving a plan from state to state.
//!
//! Invariant: a state changes only from the state expected, in the transaction that records why and that
//! keeps the notice of it.

use std::path::Path;

use super::{Fault, Session, notices, plans};
use crate::model::{
    Actor, ChangeAction, Event, PlanHeading, PlanId, PlanResult, PlanState, Revision,
};
use crate::store::records::StateRecord::{
    self, Applied, Committed, Committing, Draft, Expired, Failed, Pending, Rejected, Stale, Undone,
};
use crate::store::records::{self, PartKind, Progress};

/// One plan, inside a transaction.
pub(super) struct Plan<'a> {
    pub(super) transaction: &'a dyn Session,
    pub(super) id: &'a PlanId,
}

impl Plan<'_> {
    /// Does what follows from an event that is being logged about the plan.
    pub(super) fn follow(&self, event: &Event) -> Result<(), Fault> {
        match event {
            Event::Commit { actor } => self.decide(Committing, actor, None),
            Event::Rejection { actor, reason } => self.decide(Rejected, actor, reason.as_deref()),
            Event::Change { action: ChangeAction::Step(action), target } => {
                if self.set_state(Committing, Committing)? {
                    self.note(&Progress::StepBegun(format!("{action} {target}")))?;
                }
                Ok(())
            }
            Event::Undo { actor } => self.note(&Progress::UndoAskedBy(actor.to_string())),
            _ => Ok(()),
        }
    }

    fn decide(&self, state: StateRecord, actor: &Actor, reason: Option<&str>) -> Result<(), Fault> {
        let mut why = vec![Progress::DecidedBy(actor.to_string())];
        why.extend(reason.map(|reason| Progress::Reason(reason.to_owned())));
        if !self.advance(Pending, state, &why)? {
            return Err(Fault::PlanNotPending);
        }
        Ok(())
    }

    pub(super) fn mark_stale(&self, reason: &str) -> Result<(), Fault> {
        self.advance(Pending, Stale, &[Progress::Reason(reason.to_owned())])?;
        Ok(())
    }

    pub(super) fn mark_expired(&self) -> Result<(), Fault> {
        self.advance(Pending, Expired, &[])?;
        Ok(())
    }

    pub(super) fn finish_commit(&self, result: &PlanResult) -> Result<(), Fault> {
        let state = if result.error.is_some() { Failed } else { Committed };
        self.advance(Committing, state, &[result.into()])?;
        Ok(())
    }

    /// Notes that a revision has been made under the plan.
    pub(super) fn note_made(&self, revision: &Revision, toolbox: &Path) -> Result<(), Fault> {
        if revision.is_reversal {
            for state in [Applied, Committed, Failed] {
                self.advance(state, Undone, &[])?;
            }
            return Ok(());
        }
        self.advance(Draft, Applied, &[])?;
        // A journal of 0.1.0 may hold a commit that had not yet moved its plan.
        self.advance(Pending, Committed, &[])?;
        if let Some(heading) = self.committing_files_alone()? {
            // A plan of 0.1.0 did not keep what its tool gave.
            self.finish_commit(&heading.result.unwrap_or(PlanResult::done(None)))?;
        }
        plans::insert_revision(self.transaction, self.id, revision, toolbox)
    }

    /// Notes that writes were taken back. If they were all of its commit, nothing has happened.
    pub(super) fn note_taken_back(&self) -> Result<(), Fault> {
        if self.committing_files_alone()?.is_some() {
            self.advance(Committing, Pending, &[Progress::Reopened])?;
        }
        Ok(())
    }

    /// Keeps a notice of the state that the plan is in.
    pub(super) fn announce(&self) -> Result<(), Fault> {
        match plans::select_one(self.transaction, self.id)? {
            Some(plan) => notices::insert(self.transaction, &records::plan_notice(&plan)),
            None => Ok(()),
        }
    }

    /// The plan's heading, if it has no step and is being committed.
    fn committing_files_alone(&self) -> Result<Option<PlanHeading>, Fault> {
        let plan = plans::select_one(self.transaction, self.id)?;
        let committing = plan.filter(|plan| plan.state == PlanState::Committing);
        Ok(committing.map(|plan| plan.heading).filter(|heading| heading.call.step.is_none()))
    }

    /// Does nothing unless the plan is in the state that this starts from, and tells whether it was.
    fn advance(&self, from: StateRecord, to: StateRecord, why: &[Progress]) -> Result<bool, Fault> {
        if !self.set_state(from, to)? {
            return Ok(false);
        }
        for progress in why {
            self.note(progress)?;
        }
        self.announce()?;
        Ok(true)
    }

    fn set_state(&self, from: StateRecord, to: StateRecord) -> Result<bool, Fault> {
        let update = "UPDATE plans SET state = ?1 WHERE id = ?2 AND state = ?3";
        Ok(self.transaction.execute(update, values![to.name(), self.id.as_str(), from.name()])? > 0)
    }

    fn note(&self, progress: &Progress) -> Result<(), Fault> {
        let record = records::encode_progress(progress)?;
        plans::insert_part(self.transaction, self.id, PartKind::Progress, &record)
    }
}
