//! Moving a plan from state to state.
//!
//! Invariant: a state changes in the transaction that records why, and only from the state expected.

use std::time::SystemTime;

use rusqlite::Transaction;

use super::{Fault, plans};
use crate::model::{
    Actor, ChangeAction, Event, PlanHeading, PlanId, PlanResult, PlanState, Revision,
};
use crate::store::records::StateRecord::{
    self, Applied, Committed, Committing, Draft, Failed, Pending, Rejected, Stale, Undone,
};
use crate::store::records::{self, PartKind, Progress};

/// One plan, inside a transaction.
pub(super) struct Plan<'a> {
    pub(super) transaction: &'a Transaction<'a>,
    pub(super) id: &'a PlanId,
}

impl Plan<'_> {
    /// Does what follows from an event that is being logged about the plan.
    pub(super) fn follow(&self, event: &Event) -> Result<(), Fault> {
        match event {
            Event::Commit { actor } => self.decide(Committing, actor),
            Event::Rejection { actor, reason } => {
                self.decide(Rejected, actor)?;
                match reason {
                    Some(reason) => self.note(&Progress::Reason(reason.clone())),
                    None => Ok(()),
                }
            }
            Event::Change { action: ChangeAction::Step(action), target } => {
                if self.advance(Committing, Committing)? {
                    self.note(&Progress::StepBegun(format!("{action} {target}")))?;
                }
                Ok(())
            }
            Event::Undo { actor } => self.note(&Progress::UndoAskedBy(actor.to_string())),
            _ => Ok(()),
        }
    }

    fn decide(&self, state: StateRecord, actor: &Actor) -> Result<(), Fault> {
        if !self.advance(Pending, state)? {
            return Err(Fault::PlanNotPending);
        }
        self.note(&Progress::DecidedBy(actor.to_string()))
    }

    pub(super) fn mark_stale(&self, reason: &str) -> Result<(), Fault> {
        if self.advance(Pending, Stale)? {
            self.note(&Progress::Reason(reason.to_owned()))?;
        }
        Ok(())
    }

    pub(super) fn finish_commit(&self, result: &PlanResult) -> Result<(), Fault> {
        let state = if result.error.is_some() { Failed } else { Committed };
        if self.advance(Committing, state)? {
            self.note(&result.into())?;
        }
        Ok(())
    }

    /// Notes that a revision has been made under the plan.
    pub(super) fn note_made(&self, revision: &Revision) -> Result<(), Fault> {
        if revision.is_reversal {
            for state in [Applied, Committed, Failed] {
                self.advance(state, Undone)?;
            }
            return Ok(());
        }
        self.advance(Draft, Applied)?;
        // A journal of 0.1.0 may hold a commit that had not yet moved its plan.
        self.advance(Pending, Committed)?;
        if let Some(heading) = self.committing_files_alone()? {
            // A plan of 0.1.0 did not keep what its tool gave.
            self.finish_commit(&heading.result.unwrap_or(PlanResult::done(None)))?;
        }
        let record = records::encode_revision(revision)?;
        plans::insert_part(self.transaction, self.id, PartKind::Revision, &record)
    }

    /// Notes that writes were taken back. If they were all of its commit, nothing has happened.
    pub(super) fn note_taken_back(&self) -> Result<(), Fault> {
        if self.committing_files_alone()?.is_some() {
            self.advance(Committing, Pending)?;
            self.note(&Progress::Reopened)?;
        }
        Ok(())
    }

    /// The plan's heading, if it has no step and is being committed.
    fn committing_files_alone(&self) -> Result<Option<PlanHeading>, Fault> {
        // The time decides only whether a pending plan has expired.
        let plan = plans::select_one(self.transaction, self.id, SystemTime::UNIX_EPOCH)?;
        let committing = plan.filter(|plan| plan.state == PlanState::Committing);
        Ok(committing.map(|plan| plan.heading).filter(|heading| heading.call.step.is_none()))
    }

    /// Tells whether the plan was in the state that this starts from.
    fn advance(&self, from: StateRecord, to: StateRecord) -> Result<bool, Fault> {
        let update = "UPDATE plans SET state = ? WHERE id = ? AND state = ?";
        let mut update = self.transaction.prepare_cached(update)?;
        Ok(update.execute([to.name(), self.id.as_str(), from.name()])? > 0)
    }

    fn note(&self, progress: &Progress) -> Result<(), Fault> {
        let record = records::encode_progress(progress)?;
        plans::insert_part(self.transaction, self.id, PartKind::Progress, &record)
    }
}
