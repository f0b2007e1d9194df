//! What a caller gets back.
//!
//! Invariant: every text in an [`Answer`] is bounded, and one that was cut says so.

use std::fmt::Display;

use synsema_bytecode::capability::Capability;
use synsema_runtime::Event;

use super::masking::Masking;

/// The most of a result, an error or a log that a caller is given.
const MAX_CHARACTERS: usize = 60_000;

/// How a call went.
#[derive(Debug)]
#[non_exhaustive]
pub struct Answer {
    /// What the task gave, or why it gave nothing.
    pub result: Result<Output, CallError>,
    /// What the tool printed. It is for people, and must not reach a model.
    pub log: String,
    /// The plan that holds its changes. If that is pending, `result` is the text that says so.
    pub plan: Option<PlanReceipt>,
    /// Whether the tool used a source whose content nobody approved, such as a file or a host.
    pub read_outside_data: bool,
}

/// All that a caller learns of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanReceipt {
    /// What a person commits or undoes it by.
    pub id: String,
    /// The files that it writes.
    pub paths: Vec<String>,
    /// Whether it waits for a person. If not, its writes were made.
    pub is_pending: bool,
}

/// What a task gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// A text, or the start of a result that was too long.
    Text(String),
    /// Any other value, as valid JSON.
    Json(String),
}

/// Why a call gave no result. The text is meant for the model, and is not escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The tool raised an error or was denied a capability, or its changes could not be made.
    #[error("{0}")]
    Failed(String),
    /// The arguments or the ctx do not fit, so nothing ran.
    #[error("{0}")]
    BadArguments(String),
    /// The tool ran out of time or memory.
    #[error("{0}")]
    OverBudget(String),
    /// The tool may not run, so nothing did.
    #[error("{0}")]
    Refused(String),
}

impl CallError {
    /// The word for it in a report and in the audit log: `refused` or `failed`.
    pub fn status(&self) -> &'static str {
        if matches!(self, Self::Refused(_)) { "refused" } else { "failed" }
    }

    pub(super) fn text_mut(&mut self) -> &mut String {
        use CallError::{BadArguments, Failed, OverBudget, Refused};
        let (Failed(text) | BadArguments(text) | OverBudget(text) | Refused(text)) = self;
        text
    }

    pub(super) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn refused(cause: impl Display) -> Self {
        Self::Refused(cause.to_string())
    }
}

impl Answer {
    /// The word for it in a report and in the audit log: `done`, `pending`, `failed` or `refused`.
    pub fn status(&self) -> &'static str {
        status(&self.result, self.plan.as_ref())
    }

    /// Whether nothing has happened yet, since the call waits for a person.
    pub fn is_pending(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.is_pending)
    }

    pub(super) fn new(mut result: Result<Output, CallError>, trace: Trace) -> Self {
        let Trace { mut log, plan, read_outside_data, .. } = trace;
        cut(&mut log, "\n");
        let text = match &mut result {
            Ok(Output::Text(text) | Output::Json(text)) => text,
            Err(error) => error.text_mut(),
        };
        if cut(text, "")
            && let Ok(Output::Json(start)) = result
        {
            result = Ok(Output::Text(start));
        }
        Self { result, log, plan, read_outside_data }
    }
}

pub(super) fn status(
    result: &Result<Output, CallError>,
    plan: Option<&PlanReceipt>,
) -> &'static str {
    match result {
        Ok(_) if plan.is_some_and(|plan| plan.is_pending) => "pending",
        Ok(_) => "done",
        Err(error) => error.status(),
    }
}

/// What a call leaves for its answer, however it ends.
#[derive(Default)]
pub(super) struct Trace {
    /// What the tool has printed, as far as it will be shown.
    pub(super) log: String,
    pub(super) masking: Masking,
    pub(super) plan: Option<PlanReceipt>,
    read_outside_data: bool,
}

impl Trace {
    pub(super) fn print(&mut self, text: &str) {
        if self.log.len() <= MAX_CHARACTERS * char::MAX.len_utf8() {
            self.log.push_str(text);
        }
    }

    pub(super) fn note(&mut self, event: &Event) {
        use Capability::{Db, Exec, File, FileRead, Net};
        let Event::Used(used) = event else { return };
        let capability = used.split('(').next().and_then(|name| name.parse().ok());
        self.read_outside_data |= matches!(capability, Some(Net | File | FileRead | Db | Exec));
    }
}

/// Tells whether there was anything to cut.
fn cut(text: &mut String, line_end: &str) -> bool {
    let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) else { return false };
    text.truncate(end);
    text.push_str(&format!("\n[cut at {MAX_CHARACTERS} characters]{line_end}"));
    true
}
