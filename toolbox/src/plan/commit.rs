//! Committing a pending plan.
//!
//! Invariant: a plan is found fresh and used up under one hold of the toolbox's lock, so of two
//! commits that race, the second finds it committed.

use std::path::PathBuf;

use super::{PlanError, Preview, Proposal, find, shown_path};
use crate::approval::approval_of;
use crate::store::{Event, Lock, Store, StoredPlan};
use crate::{Answer, Call, PlanState, Snapshot, Toolbox};

impl Toolbox {
    /// What [`Self::commit`] would do, or why it would refuse.
    pub fn preview_commit(&self, id: &str) -> Result<Preview, PlanError> {
        let store = Store::open(self.root())?;
        let (plan, proposal) = fresh(&store, &self.snapshot(), id)?;
        Preview::of_changes(plan, proposal.changes, self.root())
    }

    /// Makes a plan's writes. If it stopped at an irreversible step, its call runs afresh instead,
    /// in a `worker` as for [`Call::worker`], and the answer is given.
    pub fn commit(&self, id: &str, worker: PathBuf) -> Result<Option<Answer>, PlanError> {
        let store = Store::open(self.root())?;
        let lock = store.lock()?;
        let (plan, proposal) = fresh(&store, &self.snapshot(), id)?;
        let subject = plan.heading.subject;
        if plan.heading.call.step.is_none() {
            store.record(&subject, &Event::Commit)?;
            store.apply(&lock, &subject, proposal.changes)?;
            return Ok(None);
        }
        // The call takes the lock itself, and claims the plan under it.
        drop(lock);
        let Proposal { arguments, ctx, caller, withheld_variable, spending_caps, .. } = proposal;
        let plain = Call::new(worker, subject.tool.unwrap_or_default());
        let call = Call { arguments, ctx, caller, withheld_variable, spending_caps, ..plain };
        Ok(Some(self.answer(&call, Some(id))))
    }
}

/// Uses up a plan whose call is about to run from `snapshot`.
pub(crate) fn claim(
    store: &Store,
    lock: &Lock,
    snapshot: &Snapshot,
    id: &str,
) -> Result<(), PlanError> {
    let (plan, _) = fresh(store, snapshot, id)?;
    Ok(store.commit_call(lock, &plan.heading.subject)?)
}

fn fresh(
    store: &Store,
    snapshot: &Snapshot,
    id: &str,
) -> Result<(StoredPlan, Proposal), PlanError> {
    let plan = find(store, id)?;
    let proposal = store.proposal(id)?.filter(|_| plan.state == PlanState::Pending);
    let proposal = proposal.ok_or(PlanError::State(plan.state))?;
    if snapshot.digest().to_string() != proposal.digest {
        return Err(PlanError::Stale("the toolbox".into()));
    }
    approval_of(snapshot, store)?;
    match proposal.basis.first_changed() {
        Some(path) => Err(PlanError::Stale(format!("`{}`", shown_path(path, snapshot.root())))),
        None => Ok((plan, proposal)),
    }
}
