//! One plan, and the decision on it.

use askama::Template;
use http::StatusCode;
use synsema_toolbox::internal::{DeskError, OpenedPlan};
use synsema_toolbox::{PlanId, PlanState};

use super::parts::{Badge, Sections};
use super::text::Text;
use super::time::Time;
use super::{Frame, Tab, Visit};
use crate::response::{self, Problem, Response};

#[derive(Template)]
#[template(path = "plan.html")]
struct PlanPage<'a> {
    frame: Frame<'a>,
    opened: &'a OpenedPlan,
    id: &'a str,
    tool: Text,
    state: Badge,
    user_label: Option<Text>,
    user: Option<Text>,
    caller: Text,
    ctx: Text,
    made: Time,
    /// Why it waits and until when, if it does.
    wait: Option<(&'static str, Time)>,
    /// Each is a name and its JSON, so that `"5"` cannot pass for `5`.
    arguments: Vec<(Text, Text)>,
    outcome: Sections,
    changes: Sections,
    hindrance: Option<Text>,
    /// Why the decision that was just asked for was not made.
    refusal: Option<Text>,
}

pub(super) fn show(
    visit: &Visit,
    id: &PlanId,
    refusal: Option<Problem>,
) -> Result<Response, Problem> {
    let opened = visit.desk.plan(id)?;
    let plan = &opened.preview.plan;
    let user = plan.user();
    let expiry = if plan.state == PlanState::Pending { plan.expiry() } else { None };
    let arguments = plan.call.arguments.as_object().into_iter().flatten();
    let arguments =
        arguments.map(|(name, value)| (Text::whole(name), Text::whole(&value.to_string())));
    let page = PlanPage {
        frame: visit.frame(Tab::Inbox),
        opened: &opened,
        id: &plan.id,
        tool: Text::label(&plan.tool),
        state: Badge::of_plan(plan.state),
        user_label: user.as_deref().map(Text::label),
        user: user.as_deref().map(Text::whole),
        caller: Text::whole(&plan.caller),
        ctx: Text::whole(&plan.call.ctx.to_string()),
        made: Time::relative_of(&plan.time),
        wait: expiry.map(|expiry| (plan.why_it_waits(), Time::relative(expiry))),
        arguments: arguments.collect(),
        outcome: Sections(Vec::from_iter(plan.outcome_section())),
        changes: Sections(opened.changes()),
        hindrance: opened.hindrance.as_deref().map(Text::whole),
        refusal: refusal.as_ref().map(|refusal| Text::whole(&refusal.cause)),
    };
    Ok(response::html(refusal.map_or(StatusCode::OK, |refusal| refusal.status), &page))
}

pub(super) fn decide(visit: &Visit, id: &PlanId, verb: &str) -> Result<Response, Problem> {
    let decided = match verb {
        "commit" => visit.desk.commit(id),
        "reject" => visit.desk.reject(id, visit.form.get("reason")),
        "undo" => visit.desk.undo(id),
        _ => return Err(Problem::no_such_page()),
    };
    match decided {
        Ok(()) => Ok(response::redirect(&visit.site.url(&format!("/plans/{id}")))),
        Err(refusal @ (DeskError::Conflict(_) | DeskError::Forbidden(_))) => {
            show(visit, id, Some(refusal.into()))
        }
        Err(fault) => Err(fault.into()),
    }
}
