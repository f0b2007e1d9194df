//! The toolbox, its review, and each tool.

use askama::Template;
use http::StatusCode;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use synsema_toolbox::internal::DeskError;
use synsema_toolbox::{State, Status, Tone, ToolStatus, describe_ceiling};

use super::parts::{Badge, Sections};
use super::text::Text;
use super::{Frame, Tab, Visit};
use crate::response::{self, Problem, Response};

const MAX_SUMMARY_CHARACTERS: usize = 300;

#[derive(Template)]
#[template(path = "tools.html")]
struct ToolsPage<'a> {
    frame: Frame<'a>,
    status: &'a Status,
    review: Option<Review>,
    rows: Vec<Row>,
    /// Why the approval that was just asked for was not made.
    refusal: Option<Text>,
}

struct Review {
    sections: Sections,
    /// That of the bytes which the sections show.
    digest: String,
    has_widened: bool,
    hindrance: Option<Text>,
    signing_command: String,
}

struct Row {
    name: Text,
    /// A tool that was removed has no page.
    path: Option<String>,
    state: Badge,
    intent: Text,
    ceiling: Text,
}

#[derive(Template)]
#[template(path = "tool.html")]
struct ToolPage<'a> {
    frame: Frame<'a>,
    name: Text,
    is_stopped: bool,
    sections: Sections,
}

pub(super) fn show(visit: &Visit, refusal: Option<Problem>) -> Result<Response, Problem> {
    let status = visit.desk.status()?;
    let page = ToolsPage {
        frame: visit.frame(Tab::Tools),
        status: &status,
        review: if status.ready { None } else { review(visit)? },
        rows: status.tools.iter().map(Row::new).collect(),
        refusal: refusal.as_ref().map(|refusal| Text::whole(&refusal.cause)),
    };
    Ok(response::html(refusal.map_or(StatusCode::OK, |refusal| refusal.status), &page))
}

pub(super) fn approve(visit: &Visit) -> Result<Response, Problem> {
    match visit.desk.approve(visit.form.get("digest").unwrap_or_default()) {
        Ok(()) => Ok(response::redirect(&visit.site.url("/tools"))),
        Err(refusal) => show(visit, Some(refusal.into())),
    }
}

pub(super) fn show_one(visit: &Visit, encoded_name: &str) -> Result<Response, Problem> {
    let name = percent_decode_str(encoded_name).decode_utf8_lossy();
    let page = ToolPage {
        frame: visit.frame(Tab::Tools),
        name: Text::label(&name),
        is_stopped: visit.desk.is_stopped(),
        sections: Sections(visit.desk.tool(&name)?.sections),
    };
    Ok(response::html(StatusCode::OK, &page))
}

/// The path of a tool's page, below the base.
pub(super) fn path_of(name: &str) -> String {
    const ENCODED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'_');
    format!("/tools/{}", utf8_percent_encode(name, ENCODED))
}

/// A toolbox that cannot be approved has no review. Its status says why.
fn review(visit: &Visit) -> Result<Option<Review>, Problem> {
    let comparison = match visit.desk.comparison() {
        Ok(comparison) => comparison,
        Err(DeskError::Conflict(_)) => return Ok(None),
        Err(fault) => return Err(fault.into()),
    };
    let review = comparison.review();
    Ok(Some(Review {
        // The page has a title of its own.
        sections: Sections(review.report().sections.into_iter().skip(1).collect()),
        digest: review.snapshot.digest().to_string(),
        has_widened: review.has_widened(),
        hindrance: visit.desk.hindrance_to_approval().map(Text::whole),
        signing_command: visit.desk.signing_command(),
    }))
}

impl Row {
    fn new(tool: &ToolStatus) -> Self {
        let tone = match tool.state {
            State::Approved => Tone::Safe,
            State::New | State::Changed => Tone::Caution,
            State::Broken => Tone::Alarm,
            State::Removed => Tone::Plain,
        };
        let intent = tool.description.as_deref().unwrap_or_default();
        Self {
            name: Text::label(&tool.name),
            path: if tool.state == State::Removed { None } else { Some(path_of(&tool.name)) },
            state: Badge::new(tool.state.into(), tone),
            intent: Text::start(intent, MAX_SUMMARY_CHARACTERS),
            ceiling: Text::whole(&describe_ceiling(&tool.ceiling)),
        }
    }
}
