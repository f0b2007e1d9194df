//! The plans that an actor may see.

use std::str::FromStr;

use serde_json::Value;

use super::{Desk, DeskError, PAGE_SIZE};
use crate::approval::Section;
use crate::call::Context;
use crate::model::{
    ListFilter, Order, Page, Plan, PlanError, PlanId, PlanPosition, PlanState, Selection,
    StoredPlan, user_id,
};
use crate::plan::{self, Preview, Purpose};
use crate::policy::PlanRights;
use crate::store::AuditLog;

pub(super) const OWN_PLAN: &str = "this plan was made for you, so somebody else must decide it";
const OWN_UNDO: &str = "this plan was made for you, so only somebody else can undo it";
const STEP_TAKEN: &str = "this plan took a step that cannot be undone";

/// Which plans a list has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanGroup {
    /// Those that nobody has decided, oldest first. Some may have gone stale.
    Waiting,
    /// All others, newest first.
    Decided,
    /// Those in one state. Pending ones come oldest first, and others newest first.
    In(PlanState),
}

impl PlanGroup {
    /// The word for it in a query.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Decided => "decided",
            Self::In(state) => state.name(),
        }
    }

    fn stored_states(self) -> Vec<PlanState> {
        match self {
            Self::Waiting => vec![PlanState::Pending],
            Self::Decided => {
                PlanState::ALL.iter().copied().filter(|&it| it != PlanState::Pending).collect()
            }
            // That a pending plan has gone stale is not stored.
            Self::In(PlanState::Stale) => vec![PlanState::Pending, PlanState::Stale],
            Self::In(state) => vec![state],
        }
    }

    fn order(self) -> Order {
        match self {
            Self::Waiting | Self::In(PlanState::Pending) => Order::OldestFirst,
            Self::Decided | Self::In(_) => Order::NewestFirst,
        }
    }
}

impl FromStr for PlanGroup {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        let states = PlanState::ALL.iter().copied().map(Self::In);
        [Self::Waiting, Self::Decided]
            .into_iter()
            .chain(states)
            .find(|it| it.name() == name)
            .ok_or(())
    }
}

/// A plan as one actor may see it, and what they can do with it now.
#[derive(Debug)]
pub struct OpenedPlan {
    /// The plan.
    pub preview: Preview,
    /// Whether they can commit it.
    pub can_commit: bool,
    /// Whether they can reject it.
    pub can_reject: bool,
    /// Whether they can undo it.
    pub can_undo: bool,
    /// Why they cannot do what its state would allow. It is not escaped.
    pub hindrance: Option<String>,
    purpose: Purpose,
}

impl OpenedPlan {
    /// Its changes in the terminal's words: all of its report but the title.
    pub fn changes(&self) -> Vec<Section> {
        self.preview.report(self.purpose).sections.into_iter().skip(1).collect()
    }
}

impl Desk {
    /// One page of a list. A page may be short, and still have a next one.
    pub fn plans(
        &self,
        group: PlanGroup,
        filter: &ListFilter,
        beyond: Option<PlanPosition>,
    ) -> Result<Page<Plan, PlanPosition>, DeskError> {
        let context = self.admin.0.lenient_context()?;
        let scopes = self.rights.plan_scopes();
        let selection = Selection { scopes, filter: filter.clone(), size: PAGE_SIZE };
        let page = plan::page(&context, &selection, &group.stored_states(), group.order(), beyond)?;

        let mut items = Vec::new();
        for plan in page.items {
            if matches!(group, PlanGroup::In(state) if state != plan.state) {
                continue;
            }
            match self.rights.over_plan(&plan.caller, plan.user().as_deref()) {
                Some(PlanRights { own_mask: Some(mask), .. }) => {
                    items.push(plan::own_plan(plan, mask))
                }
                Some(_) => items.push(plan),
                None => {}
            }
        }
        Ok(Page { items, next: page.next })
    }

    /// One plan, with its changes.
    pub fn plan(&self, id: &PlanId) -> Result<OpenedPlan, DeskError> {
        let context = self.admin.0.lenient_context()?;
        let (stored, rights) = self.find(&context, id)?;
        let preview = plan::show(&context, id).map_err(|fault| explain(fault, &rights))?;
        let state = preview.plan.state;

        // A plan that is stale only as long as its files differ can still be rejected for good.
        let is_undecided = stored.state == PlanState::Pending
            && matches!(state, PlanState::Pending | PlanState::Stale);
        let mut hindrance = None;
        if is_undecided && !rights.may_decide {
            hindrance = Some(OWN_PLAN.to_owned());
        } else if state == PlanState::Pending && self.is_stopped {
            hindrance = Some("it cannot be committed until the toolbox is approved".to_owned());
        }
        let has_written =
            matches!(state, PlanState::Applied | PlanState::Committed | PlanState::Failed)
                && !preview.files.is_empty();
        if has_written {
            hindrance = self.hindrance_to_undo(&context, &stored, &rights)?;
        }

        let mut opened = OpenedPlan {
            can_commit: state == PlanState::Pending && hindrance.is_none(),
            can_reject: is_undecided && rights.may_decide,
            can_undo: has_written && hindrance.is_none(),
            hindrance,
            preview,
            purpose: Purpose::Show,
        };
        if let Some(mask) = rights.own_mask {
            opened.preview = plan::own_preview(opened.preview, mask);
            opened.purpose = Purpose::ShowWithoutDiff;
        }
        Ok(opened)
    }

    /// A plan that the actor may see, and their rights over it.
    pub(super) fn find(
        &self,
        context: &Context,
        id: &PlanId,
    ) -> Result<(StoredPlan, PlanRights<'_>), DeskError> {
        let not_found = || DeskError::NotFound("plan");
        let stored = context.store.plan(id)?.ok_or_else(not_found)?;
        // The heading's ctx has had secrets removed, which could hide that a plan is the actor's own.
        let ctx: Value = match context.store.proposal(id)? {
            Some(proposal) => serde_json::from_str(&proposal.ctx).unwrap_or_default(),
            None => stored.heading.call.ctx.clone(),
        };
        let user = user_id(ctx.get("from"));
        let rights = self.rights.over_plan(&stored.heading.subject.caller, user.as_deref());
        Ok((stored, rights.ok_or_else(not_found)?))
    }

    fn hindrance_to_undo(
        &self,
        context: &Context,
        stored: &StoredPlan,
        rights: &PlanRights,
    ) -> Result<Option<String>, DeskError> {
        match require_right_to_undo(context, stored, rights) {
            Ok(()) => Ok(plan::preview_undo(context, &stored.id).err().map(|it| it.to_string())),
            Err(DeskError::Forbidden(why)) => Ok(Some(why.to_owned())),
            Err(fault) => Err(fault),
        }
    }
}

/// Restoring the files of a plan that has also paid or sent something would only look like an undo.
pub(super) fn require_right_to_undo(
    context: &Context,
    stored: &StoredPlan,
    rights: &PlanRights,
) -> Result<(), DeskError> {
    if !rights.may_undo {
        return Err(DeskError::Forbidden(OWN_UNDO));
    }
    if stored.heading.call.step.is_some() {
        return Err(DeskError::Forbidden(STEP_TAKEN));
    }
    // A call that needed no person has its steps only in the log.
    if let Some(number) = stored.heading.subject.call
        && let Some(call) = AuditLog::new(context.store.clone()).call(number)?
        && call.has_taken_irreversible_step()
    {
        return Err(DeskError::Forbidden(STEP_TAKEN));
    }
    Ok(())
}

/// A cause may quote files and steps, so a plan's own user is not told it.
pub(super) fn explain(fault: PlanError, rights: &PlanRights) -> DeskError {
    match fault {
        PlanError::Unknown(_) => DeskError::NotFound("plan"),
        _ if rights.own_mask.is_some() => DeskError::Conflict(
            "the plan cannot be carried out as it was shown; ask for it again".to_owned(),
        ),
        PlanError::Toolbox(fault) => fault.into(),
        other => DeskError::Conflict(other.to_string()),
    }
}
