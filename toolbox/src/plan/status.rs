//! What a caller may learn of how its plan ended.

use serde::Serialize;
use serde_json::Value;

use super::standing::find_as_it_stands;
use crate::call::{Access, Context};
use crate::model::{
    CallError, Conversation, Identity, Plan, PlanError, PlanId, PlanResult, PlanState, user_id,
};

/// It has no diff and no step, and does not say why a plan is stale, since that quotes them.
#[derive(Serialize)]
pub(crate) struct PlanStatus {
    id: String,
    state: PlanState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) result: Option<PlanResult>,
    /// The person's reason for a rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// The status of a plan that was made for this caller and this ctx's user. Nothing tells another's plan
/// from one that does not exist.
pub(crate) fn status_for_caller(
    context: &Context,
    identity: &Identity,
    ctx: &str,
    id: &PlanId,
) -> Result<PlanStatus, CallError> {
    let ctx: Value = serde_json::from_str(ctx).map_err(CallError::refused)?;
    let caller = Access::read(context, identity, ctx.get("from"))?.caller;
    let unknown = || CallError::Refused(format!("you have no plan `{id}`"));
    let stored = match find_as_it_stands(context, id) {
        Ok(stored) => stored,
        Err(PlanError::Unknown(_)) => return Err(unknown()),
        Err(fault) => return Err(CallError::refused(fault)),
    };
    let origin = stored.heading.conversation.clone();
    let plan = Plan::from(stored);
    if plan.caller != caller.name || plan.user() != user_id(ctx.get("from")) {
        return Err(unknown());
    }
    // A result may quote whatever its conversation had read, and this may be another thread.
    if let Some(origin) = origin
        && plan.progress.result.is_some()
    {
        let receiver = Conversation::new(&caller.name, &ctx);
        if receiver != origin {
            context.store.share_holdings(&origin, &receiver)?;
        }
    }
    let reason = if plan.state == PlanState::Rejected { plan.progress.reason } else { None };
    Ok(PlanStatus { id: plan.id, state: plan.state, result: plan.progress.result, reason })
}
