//! The plans that wait, and those that were decided.

use askama::Template;
use http::StatusCode;
use synsema_toolbox::internal::{ListFilter, PlanGroup, PlanPosition};
use synsema_toolbox::{Plan, PlanState};

use super::parts::{Badge, Filters, Pager};
use super::text::{Text, unquoted};
use super::time::Time;
use super::{Frame, Tab, Visit};
use crate::form::query;
use crate::response::{self, Problem, Response};

const MAX_LINE_CHARACTERS: usize = 140;

#[derive(Template)]
#[template(path = "inbox.html")]
struct Inbox<'a> {
    frame: Frame<'a>,
    shows_waiting: bool,
    waiting_url: String,
    decided_url: String,
    filters: Filters,
    rows: Vec<Row>,
    pager: Pager,
}

struct Row {
    id: String,
    tool: Text,
    caller: Text,
    user: Option<Text>,
    change: Text,
    arguments: Text,
    made: Time,
    /// Only a pending plan has one. Any other shows its state instead.
    expiry: Option<Time>,
    state: Badge,
    actor: Option<Text>,
}

pub(super) fn show(visit: &Visit) -> Result<Response, Problem> {
    let group = visit.form.parsed("state")?.unwrap_or(PlanGroup::Waiting);
    let after: Option<PlanPosition> = visit.form.parsed("after")?;
    let filter = visit.form.filter();
    let page = visit.desk.plans(group, &filter, after)?;

    let url = |filter: &ListFilter, further: &[(&str, &str)]| {
        format!("{}/{}", visit.site.base(), query(filter, further))
    };
    let state = ("state", group.name());
    let shows_waiting = matches!(group, PlanGroup::Waiting | PlanGroup::In(PlanState::Pending));
    let tab = if shows_waiting { PlanGroup::Waiting } else { PlanGroup::Decided };
    let mut filters = Filters::new(&filter, url(&ListFilter::default(), &[("state", tab.name())]));
    if !shows_waiting {
        let ended = PlanState::ALL.iter().filter(|&&state| state != PlanState::Pending);
        let choices = [PlanGroup::Decided].into_iter().chain(ended.copied().map(PlanGroup::In));
        filters.states = choices.map(|choice| (choice.name(), choice == group)).collect();
        filters.is_set |= group != PlanGroup::Decided;
    }

    let inbox = Inbox {
        frame: visit.frame(Tab::Inbox),
        shows_waiting,
        waiting_url: url(&filter, &[]),
        decided_url: url(&filter, &[("state", PlanGroup::Decided.name())]),
        filters,
        rows: page.items.iter().map(Row::new).collect(),
        pager: Pager {
            first_url: after.map(|_| url(&filter, &[state])),
            next_url: page.next.map(|next| url(&filter, &[state, ("after", &next.to_string())])),
        },
    };
    Ok(response::html(StatusCode::OK, &inbox))
}

impl Row {
    fn new(plan: &Plan) -> Self {
        let arguments = plan.call.arguments.as_object().into_iter().flatten();
        let arguments = arguments.map(|(name, value)| format!("{name}: {}", unquoted(value)));
        let expiry = if plan.state == PlanState::Pending { plan.expiry() } else { None };
        let actor = plan.progress.undone_by.as_ref().or(plan.progress.actor.as_ref());
        Self {
            id: plan.id.clone(),
            tool: Text::label(&plan.tool),
            caller: Text::label(&plan.caller),
            user: plan.user().as_deref().map(Text::label),
            change: Text::start(&plan.describe_change(), MAX_LINE_CHARACTERS),
            arguments: Text::start(&Vec::from_iter(arguments).join(" · "), MAX_LINE_CHARACTERS),
            made: Time::relative_of(&plan.time),
            expiry: expiry.map(Time::relative),
            state: Badge::of_plan(plan.state),
            actor: actor.map(|actor| Text::label(actor)),
        }
    }
}
