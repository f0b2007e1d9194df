//! Plans: changes that wait for a person, and changes that were made and can be undone.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_runtime::{FileChange, Read};

use super::{CallError, Error, HexDigest, Identity, PlanId, Subject};

/// The changes of one call, without their content. Its texts must be escaped to be shown.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// What it is committed or undone by.
    pub id: String,
    /// Where it stands.
    pub state: PlanState,
    /// When it was made, in UTC.
    pub time: String,
    /// The tool that was called.
    pub tool: String,
    /// Whom it was called for.
    pub caller: String,
    /// The files that it writes before any irreversible step, from the toolbox.
    pub paths: Vec<String>,
    /// How it was called.
    #[serde(flatten)]
    pub call: PlannedCall,
}

/// A call as a person is shown it, with the values of secrets left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedCall {
    /// What the model passed.
    pub arguments: Value,
    /// What the application said.
    pub ctx: Value,
    /// The step that the call was stopped at. With one, a commit runs the call afresh.
    pub step: Option<PlannedStep>,
}

/// Something that cannot be undone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedStep {
    /// Its kind and target, such as `POST shop.example`.
    pub summary: String,
    /// The builtin with its arguments, and secrets as placeholders.
    pub outline: String,
    /// Every place where the tool's manifest says that it may change something.
    pub possible_changes: Vec<String>,
}

/// Where a plan stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    /// It waits for a person.
    Pending,
    /// It waited for too long.
    Expired,
    /// A person said yes to it.
    Committed,
    /// Its writes needed no person.
    Applied,
    /// Its files were restored.
    Undone,
}

impl PlanState {
    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Expired => "expired",
            Self::Committed => "committed",
            Self::Applied => "applied",
            Self::Undone => "undone",
        }
    }
}

/// What is fixed when a plan is made, and small enough to list.
#[derive(Clone, Debug)]
pub(crate) struct PlanHeading {
    pub(crate) subject: Subject,
    pub(crate) call: PlannedCall,
    /// The files of its proposal, or of its first writes.
    pub(crate) paths: Vec<String>,
}

/// A plan as a store finds it.
#[derive(Clone, Debug)]
pub(crate) struct StoredPlan {
    pub(crate) id: PlanId,
    pub(crate) made: SystemTime,
    pub(crate) state: PlanState,
    pub(crate) heading: PlanHeading,
}

impl From<StoredPlan> for Plan {
    fn from(stored: StoredPlan) -> Self {
        let PlanHeading { subject, call, paths } = stored.heading;
        Self {
            id: stored.id.to_string(),
            state: stored.state,
            time: humantime::format_rfc3339_seconds(stored.made).to_string(),
            tool: subject.tool.unwrap_or_default(),
            caller: subject.caller,
            paths,
            call,
        }
    }
}

/// All that it takes to commit a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Proposal {
    /// The toolbox's digest when the plan was made.
    pub(crate) digest: HexDigest,
    pub(crate) read_set: ReadSet,
    pub(crate) changes: Vec<FileChange>,
    /// The request's own text, with nothing redacted.
    pub(crate) arguments: String,
    pub(crate) ctx: String,
    pub(crate) caller: Identity,
    pub(crate) withheld_variable: Option<String>,
    /// The caps on spending of the process that made the call.
    pub(crate) spending_caps: Option<String>,
}

/// All that a call found on the disk, each with a hash of the state in which it was found.
pub(crate) type ReadSet = BTreeMap<Read, [u8; 32]>;

/// Why a plan was not committed or undone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// No plan has this id.
    #[error("there is no plan `{0}`; `synsema tools plans` lists them")]
    Unknown(String),
    /// It is not in the state that this starts from.
    #[error("{}", describe_wrong_state(*.0))]
    State(PlanState),
    /// This has changed since the plan was made.
    #[error("the plan is stale: {0} has changed since it was made; call the tool again")]
    Stale(String),
    /// Its files are not as it left them.
    #[error("{0}, and undoing would overwrite that")]
    Edited(String),
    /// There are no files to restore.
    #[error("the plan wrote no file, and its other steps cannot be undone")]
    NothingWritten,
    /// The toolbox or the call may not run.
    #[error(transparent)]
    Call(#[from] CallError),
    /// The store or the disk failed.
    #[error(transparent)]
    Toolbox(#[from] Error),
}

fn describe_wrong_state(state: PlanState) -> &'static str {
    match state {
        PlanState::Pending => "the plan is still pending, so it has changed nothing",
        PlanState::Expired => "the plan expired after a day, having changed nothing",
        PlanState::Committed => "the plan is already committed",
        PlanState::Applied => "the plan is already applied",
        PlanState::Undone => "the plan has been undone",
    }
}

/// A path from the toolbox, or the whole path if it lies outside.
pub(crate) fn shown_path(path: &Path, toolbox: &Path) -> String {
    match path.strip_prefix(toolbox) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside.display().to_string(),
        _ => path.display().to_string(),
    }
}
