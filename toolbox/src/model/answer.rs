//! What a caller gets back.

use std::fmt::Display;

use serde::{Serialize, Serializer, ser};
use serde_json::value::RawValue;
use synsema_compiler::internal::Type;

use super::{Barred, Error, Trace};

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
    pub(crate) trace: Trace,
    /// The type that the caller's offer gave for the result. Nothing has checked that it holds.
    #[cfg_attr(
        not(feature = "serve"),
        expect(dead_code, reason = "only a server makes that promise")
    )]
    pub(crate) promised_result: Option<Type>,
}

impl Answer {
    /// The answer to a call whose tool never started.
    pub(crate) fn not_started(error: CallError) -> Self {
        Self {
            result: Err(error),
            log: String::new(),
            plan: None,
            read_outside_data: false,
            trace: Trace::default(),
            promised_result: None,
        }
    }

    pub(crate) fn barred(Barred { bar, refusal }: Barred) -> Self {
        Self { trace: Trace { bar: Some(bar), ..Trace::default() }, ..Self::not_started(refusal) }
    }

    /// Its refusal, if that would be the same for every tool.
    #[cfg(feature = "serve")]
    pub(crate) fn why_barred(&self) -> Option<Barred> {
        Some(self.trace.bar?.because(self.result.clone().err()?))
    }

    /// How the call ended.
    pub fn call_status(&self) -> CallStatus {
        match &self.result {
            Ok(_) if self.is_pending() => CallStatus::Pending,
            Ok(_) => CallStatus::Done,
            Err(error) => error.call_status(),
        }
    }

    /// The word for it in a report and in the audit log: `done`, `pending`, `failed` or `refused`.
    pub fn status(&self) -> &'static str {
        self.call_status().name()
    }

    /// Whether nothing has happened yet, since the call waits for a person.
    pub fn is_pending(&self) -> bool {
        self.plan.as_ref().is_some_and(|plan| plan.is_pending)
    }
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallStatus {
    /// The tool gave a result, and its changes were made.
    Done,
    /// Its changes wait for a person.
    Pending,
    /// The tool gave no result.
    Failed,
    /// The call was not allowed.
    Refused,
}

impl CallStatus {
    /// The word for it in a report and in the audit log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Pending => "pending",
            Self::Failed => "failed",
            Self::Refused => "refused",
        }
    }
}

impl Serialize for CallStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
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

/// What a task gave. It serializes to JSON as the value itself, and no number loses a digit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// A text, or the start of a result that was too long.
    Text(String),
    /// Any other value, as valid JSON.
    Json(String),
}

impl Output {
    pub(crate) fn text(&self) -> &str {
        let (Self::Text(text) | Self::Json(text)) = self;
        text
    }

    pub(crate) fn text_mut(&mut self) -> &mut String {
        let (Self::Text(text) | Self::Json(text)) = self;
        text
    }
}

impl Serialize for Output {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Json(json) => {
                let raw: &RawValue = serde_json::from_str(json).map_err(ser::Error::custom)?;
                raw.serialize(serializer)
            }
        }
    }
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
    /// A server's call waited too long for its turn, so nothing was done. It may be tried again.
    #[error("{0}")]
    Busy(String),
}

/// For a fault once the tool has started.
impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        match error {
            Error::Busy(_) | Error::Cancelled | Error::PlanNotPending => Self::before_start(error),
            _ => Self::failed(error),
        }
    }
}

impl CallError {
    /// The word for it in a report and in the audit log: `refused` or `failed`.
    pub fn status(&self) -> &'static str {
        self.call_status().name()
    }

    fn call_status(&self) -> CallStatus {
        match self {
            Self::Refused(_) | Self::Busy(_) => CallStatus::Refused,
            Self::Failed(_) | Self::BadArguments(_) | Self::OverBudget(_) => CallStatus::Failed,
        }
    }

    pub(crate) fn text_mut(&mut self) -> &mut String {
        use CallError::{BadArguments, Busy, Failed, OverBudget, Refused};
        let (Failed(text) | BadArguments(text) | OverBudget(text) | Refused(text) | Busy(text)) =
            self;
        text
    }

    /// For a fault that keeps the tool from starting.
    pub(crate) fn before_start(error: Error) -> Self {
        match error {
            Error::Busy(_) => Self::Busy(error.to_string()),
            _ => Self::refused(error),
        }
    }

    pub(crate) fn failed(cause: impl Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub(crate) fn refused(cause: impl Display) -> Self {
        Self::Refused(cause.to_string())
    }
}
