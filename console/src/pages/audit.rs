//! The audit log, call by call.

use std::error::Error;

use askama::Template;
use http::StatusCode;
use http::header::CONTENT_DISPOSITION;
use serde_json::{Value, json};
use synsema_toolbox::internal::{LoggedCall, PageBody};
use synsema_toolbox::{CallStatus, LogEntry, Tone};

use super::parts::{Badge, Filters, Pager};
use super::text::{Text, grouped, unquoted};
use super::time::Time;
use super::{Frame, Tab, Visit};
use crate::form::query;
use crate::response::{self, Problem, Response};
use crate::verification::Chain;

/// A list shows this much of a call, and links to the whole.
const MAX_LISTED_ENTRIES: usize = 12;
const MAX_LISTED_CHARACTERS: usize = 200;
/// Each entry has these in its heading.
const HEADING: [&str; 3] = ["seq", "time", "event"];
/// A list leaves these out. Most are the same in every entry of a call.
const DETAILS: [&str; 8] = ["caller", "from", "tool", "tool_hash", "call", "plan", "hash", "tools"];

#[derive(Template)]
#[template(path = "audit.html")]
struct AuditPage<'a> {
    frame: Frame<'a>,
    /// There is none until the first check has ended.
    finding: Option<(Time, Chain)>,
    export_url: String,
    filters: Filters,
    calls: Vec<Call>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "call.html")]
struct CallPage<'a> {
    frame: Frame<'a>,
    call: Call,
}

struct Call {
    number: i64,
    time: Time,
    /// Its tool, or else the kind of its one entry.
    title: Text,
    caller: Text,
    user: Option<Text>,
    status: Option<Badge>,
    decisions: Vec<Text>,
    plan: Option<String>,
    entries: Vec<Entry>,
    entry_count: usize,
}

struct Entry {
    number: i64,
    time: Time,
    event: Text,
    fields: Vec<(Text, Text)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Listed,
    Whole,
}

pub(super) fn show(visit: &Visit) -> Result<Response, Problem> {
    let filter = visit.form.filter();
    let before: Option<i64> = visit.form.parsed("before")?;
    let page = visit.desk.calls(&filter, before)?;
    let path = format!("{}/audit", visit.site.base());
    let url = |further: &[(&str, &str)]| format!("{path}{}", query(&filter, further));
    let page = AuditPage {
        frame: visit.frame(Tab::Audit),
        finding: visit.verifier.latest().map(|it| (Time::relative(it.time), it.chain)),
        export_url: format!("{path}/export{}", query(&filter, &[])),
        filters: Filters::new(&filter, path.clone()),
        calls: page.items.iter().map(|call| Call::new(call, Extent::Listed)).collect(),
        pager: Pager {
            first_url: before.map(|_| url(&[])),
            next_url: page.next.map(|next| url(&[("before", &next.to_string())])),
        },
    };
    Ok(response::html(StatusCode::OK, &page))
}

pub(super) fn show_one(visit: &Visit, number: &str) -> Result<Response, Problem> {
    let number = number.parse().map_err(|_| Problem::no_such_page())?;
    let call = Call::new(&visit.desk.call(number)?, Extent::Whole);
    Ok(response::html(StatusCode::OK, &CallPage { frame: visit.frame(Tab::Audit), call }))
}

/// The same lines as `tools audit --json` prints.
pub(super) fn export(Visit { desk, form, .. }: Visit) -> Result<Response, Problem> {
    desk.require_approver()?;
    let body = PageBody::Streamed(Box::new(move |out| {
        let exported = desk.export::<Box<dyn Error>>(&form.filter(), |entry| {
            Ok(writeln!(out, "{}", Value::from(entry))?)
        });
        // The status has been sent, so only the last line can tell that the rest is missing.
        if let Err(fault) = exported {
            _ = writeln!(out, "{}", json!({"error": fault.to_string()}));
        }
    }));
    let mut response = response::with_body(StatusCode::OK, "application/jsonl", body);
    response::add_header(
        &mut response,
        CONTENT_DISPOSITION,
        "attachment; filename=\"audit.jsonl\"",
    );
    Ok(response)
}

impl Call {
    fn new(call: &LoggedCall, extent: Extent) -> Self {
        let entries = || [&call.head].into_iter().chain(&call.rest);
        let most = if extent == Extent::Listed { MAX_LISTED_ENTRIES } else { usize::MAX };
        let plan = entries().find_map(|entry| entry.get("plan")?.as_str());
        // A log can be edited, and this goes into a link.
        let plan = plan.filter(|id| id.chars().all(|digit| digit.is_ascii_hexdigit()));
        Self {
            number: call.number,
            time: Time::exact_of(call.text("time").unwrap_or_default()),
            title: Text::label(call.text("tool").or(call.text("event")).unwrap_or_default()),
            caller: Text::label(call.text("caller").unwrap_or_default()),
            user: call.user().as_deref().map(Text::label),
            status: call.status().map(status_badge),
            decisions: call.decisions().iter().map(|decision| Text::label(decision)).collect(),
            plan: plan.map(str::to_owned),
            entries: entries().take(most).map(|entry| Entry::new(entry, extent)).collect(),
            entry_count: entries().count(),
        }
    }
}

fn status_badge(name: &str) -> Badge {
    // The call ended so, but its plan may long have been decided.
    if name == CallStatus::Pending.name() {
        return Badge::new("made a plan", Tone::Name);
    }
    let tones = [
        (CallStatus::Done, Tone::Safe),
        (CallStatus::Refused, Tone::Caution),
        (CallStatus::Failed, Tone::Alarm),
    ];
    let found = tones.into_iter().find(|(status, _)| status.name() == name);
    Badge::new(name, found.map_or(Tone::Plain, |(_, tone)| tone))
}

impl Entry {
    fn new(entry: &LogEntry, extent: Extent) -> Self {
        let mut fields = Vec::new();
        for (name, value) in entry {
            let is_detail = extent == Extent::Listed && DETAILS.contains(&name.as_str());
            if value.is_null() || is_detail || HEADING.contains(&name.as_str()) {
                continue;
            }
            let value = match extent {
                Extent::Listed => Text::start(&unquoted(value), MAX_LISTED_CHARACTERS),
                Extent::Whole => Text::whole(&unquoted(value)),
            };
            fields.push((Text::label(name), value));
        }
        let text = |name| entry.get(name).and_then(Value::as_str).unwrap_or_default();
        Self {
            number: entry.get("seq").and_then(Value::as_i64).unwrap_or_default(),
            time: Time::exact_of(text("time")),
            event: Text::label(text("event")),
            fields,
        }
    }
}
