//! Where a plan stands now, which is more than the store knows.
//!
//! Invariant: that a plan is stale is worked out each time and not stored, so putting old bytes back loses
//! no plan. That its commit was killed is stored by whoever first sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::call::Context;
use crate::files::{Claim, read_set};
use crate::folder::Snapshot;
use crate::model::{
    Error, HexDigest, Order, Page, Plan, PlanError, PlanFilter, PlanId, PlanPosition, PlanResult,
    PlanState, Selection, StoredPlan, shown_path,
};
use crate::policy::{self, Policy};

/// The plans that pass a filter, oldest first.
pub(crate) fn list(context: &Context, filter: &PlanFilter) -> Result<Vec<Plan>, Error> {
    let mut snapshot = context.snapshot();
    let present = Present::new(context, &mut snapshot)?;
    let mut plans = Vec::new();
    for stored in context.store.plans()? {
        let plan = Plan::from(present.judge(settle(context, stored)?)?);
        if filter.state.is_none_or(|state| plan.state == state)
            && filter.tool.as_ref().is_none_or(|tool| plan.tool == *tool)
            && (filter.from.is_none() || plan.user() == filter.from)
        {
            plans.push(plan);
        }
    }
    Ok(plans)
}

/// One page of the plans that are stored in these states. A pending one may turn out to be stale.
pub(crate) fn page(
    context: &Context,
    selection: &Selection,
    states: &[PlanState],
    order: Order,
    beyond: Option<PlanPosition>,
) -> Result<Page<Plan, PlanPosition>, Error> {
    let stored = context.store.page_of_plans(selection, states, order, beyond)?;
    let mut snapshot = context.snapshot();
    let present = Present::new(context, &mut snapshot)?;
    let mut items = Vec::new();
    for plan in stored.items {
        items.push(present.judge(settle(context, plan)?)?.into());
    }
    Ok(Page { items, next: stored.next })
}

/// Notes each plan that has expired, or whose commit was killed, so that its notice goes out unasked.
#[cfg(feature = "serve")]
pub(crate) fn settle_all(context: &Context) -> Result<(), Error> {
    for plan in context.store.committing_plans()? {
        settle(context, plan)?;
    }
    context.store.expire_plans()
}

/// A plan as it is stored, once a commit of it that was killed has been noted.
pub(super) fn find(context: &Context, id: &PlanId) -> Result<StoredPlan, PlanError> {
    let plan = context.store.plan(id)?.ok_or_else(|| PlanError::Unknown(id.to_string()))?;
    Ok(settle(context, plan)?)
}

/// As [`find`], and a pending plan that cannot be committed is stale.
pub(super) fn find_as_it_stands(context: &Context, id: &PlanId) -> Result<StoredPlan, PlanError> {
    let plan = find(context, id)?;
    Ok(Present::new(context, &mut context.snapshot())?.judge(plan)?)
}

/// A commit holds its plan's claim until its result is stored, so a plan that is committing and has no
/// claimant was left by a process that died. The journal finishes one of file writes alone.
fn settle(context: &Context, plan: StoredPlan) -> Result<StoredPlan, Error> {
    let is_running_its_call =
        plan.state == PlanState::Committing && plan.heading.call.step.is_some();
    if !is_running_its_call || context.queue.is_claimed(Claim::of_plan(&plan.id))? {
        return Ok(plan);
    }
    // The commit may have begun more steps, or ended, since the plan was read.
    let latest = context.store.plan(&plan.id)?.unwrap_or(plan);
    let error = match latest.progress.steps.as_slice() {
        [] => "the commit was killed before it began any step".to_owned(),
        steps => format!(
            "the commit was killed, and these steps may have been taken: {}",
            steps.join(", ")
        ),
    };
    context.store.finish_commit(&latest.id, &PlanResult::failed(error), None)?;
    Ok(context.store.plan(&latest.id)?.unwrap_or(latest))
}

/// The toolbox as it is now, to hold pending plans against.
pub(super) struct Present<'a> {
    context: &'a Context<'a>,
    snapshot: &'a Snapshot,
    /// If the folder is approved, that approval's digest. One of 0.1.0 may cover more than a digest does today.
    digest: HexDigest,
    /// `Err` if the policy does not read, which no plan can have been made under.
    policy: Result<Option<Policy>, ()>,
    /// Each tool is loaded once, however many plans it has.
    tool_hashes: RefCell<BTreeMap<String, String>>,
}

impl<'a> Present<'a> {
    pub(super) fn new(context: &'a Context, snapshot: &'a mut Snapshot) -> Result<Self, Error> {
        let digest = match context.approvals().standing(snapshot)?.in_force() {
            Some(approval) => approval.digest.clone(),
            None => snapshot.digest().into(),
        };
        let policy = policy::read(snapshot).map_err(drop);
        Ok(Self { context, snapshot, digest, policy, tool_hashes: RefCell::default() })
    }

    fn judge(&self, mut plan: StoredPlan) -> Result<StoredPlan, Error> {
        if plan.state == PlanState::Pending
            && let Some(changed) = self.what_has_changed(&plan)?
        {
            plan.state = PlanState::Stale;
            plan.progress.reason = Some(format!("{changed} has changed since it was made"));
        }
        Ok(plan)
    }

    /// What a pending plan rests on and is not as it was, as far as that can be told without running it.
    pub(super) fn what_has_changed(&self, plan: &StoredPlan) -> Result<Option<String>, Error> {
        let heading = &plan.heading;
        if let Some(terms) = &heading.terms {
            if self.terms_of(plan).as_ref() != Some(terms) {
                return Ok(Some("its tool, or the policy for that tool or its caller,".to_owned()));
            }
            if heading.call.step.is_some() {
                return Ok(None);
            }
        }
        let Some(proposal) = self.context.store.proposal(&plan.id)? else { return Ok(None) };
        // A plan of 0.1.0 rests on the whole toolbox.
        if heading.terms.is_none() && proposal.digest != self.digest {
            return Ok(Some("the toolbox".to_owned()));
        }
        let toolbox = heading.terms.as_ref().map(|_| self.snapshot.root());
        let changed = read_set::first_changed(&proposal.read_set, toolbox);
        Ok(changed.map(|path| format!("`{}`", shown_path(path, self.snapshot.root()))))
    }

    fn terms_of(&self, plan: &StoredPlan) -> Option<HexDigest> {
        let subject = &plan.heading.subject;
        let name = subject.tool.as_ref()?;
        let mut hashes = self.tool_hashes.borrow_mut();
        let hash = hashes.entry(name.clone()).or_insert_with(|| {
            let manifest = self.snapshot.tool(name).and_then(|tool| tool.manifest);
            manifest.map(|manifest| manifest.hash).unwrap_or_default()
        });
        Some(policy::terms(self.policy.as_ref().ok()?.as_ref(), name, hash, &subject.caller))
    }
}
