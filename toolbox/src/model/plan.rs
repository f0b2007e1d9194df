//! Plans: changes that wait for a person, and changes that were made and can be undone.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_runtime::{FileChange, Read};

use super::{
    CallError, CallStatus, Conversation, Error, HexDigest, Identity, Output, PlanId, PrivateRead,
    Replay, StepPart, Subject, user_id,
};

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
    /// What has become of it.
    #[serde(flatten)]
    pub progress: PlanProgress,
}

impl Plan {
    /// The `ctx.from.id` of its call.
    pub fn user(&self) -> Option<String> {
        user_id(self.call.ctx.get("from"))
    }
}

/// What has become of a plan since it was made.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlanProgress {
    /// Who committed or rejected it.
    pub actor: Option<String>,
    /// Why it was rejected, or is stale.
    pub reason: Option<String>,
    /// The irreversible steps that its commit began, in order, such as `POST shop.example`.
    pub steps: Vec<String>,
    /// How its commit ended.
    pub result: Option<PlanResult>,
    /// Who undid it.
    pub undone_by: Option<String>,
}

/// How a plan's commit ended, under its caller's mask and with no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlanResult {
    /// `Done` or `Failed`.
    pub status: CallStatus,
    /// What the tool gave. For a plan of file writes alone, that was when the plan was made.
    pub output: Option<Output>,
    /// Why it failed.
    pub error: Option<String>,
    /// As in an [`Answer`](super::Answer).
    #[serde(skip)]
    pub read_outside_data: bool,
}

impl PlanResult {
    pub(crate) fn done(output: Option<Output>) -> Self {
        Self { status: CallStatus::Done, output, error: None, read_outside_data: false }
    }

    pub(crate) fn failed(error: String) -> Self {
        Self { status: CallStatus::Failed, error: Some(error), ..Self::done(None) }
    }
}

/// Which plans to list. A plan must meet every condition that is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlanFilter {
    /// Its state.
    pub state: Option<PlanState>,
    /// The tool's name.
    pub tool: Option<String>,
    /// The `id` in the `from` of the call's ctx.
    pub from: Option<String>,
}

/// A call as a person is shown it, with the values of secrets left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedCall {
    /// What the model passed.
    pub arguments: Value,
    /// What the application said.
    pub ctx: Value,
    /// The step that the call was stopped at. With one, a commit runs the call again.
    pub step: Option<PlannedStep>,
    /// If the plan is a way out for private data, what its conversation had read, latest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub private_reads: Vec<PrivateRead>,
}

/// Something that cannot be undone.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlannedStep {
    /// Its kind and target, such as `POST shop.example`.
    pub summary: String,
    /// Its start on one line, with secrets as placeholders. A preview has the whole of it.
    pub outline: String,
    /// Every place where the tool's manifest says that it may change something.
    pub possible_changes: Vec<String>,
    /// Whether a commit takes this very step or none. If not, the call runs afresh.
    #[serde(default)]
    pub is_exact: bool,
}

/// Where a plan stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    /// It waits for a person.
    Pending,
    /// It waited for too long.
    Expired,
    /// A person said yes to it, and it was carried out.
    Committed,
    /// Its writes needed no person.
    Applied,
    /// Its files were restored.
    Undone,
    /// A person said yes to it, and it is being carried out.
    Committing,
    /// A person said yes to it, and its call failed or was killed after it had begun its step.
    Failed,
    /// A person said no to it.
    Rejected,
    /// What it rests on has changed, so it cannot be committed.
    Stale,
}

impl PlanState {
    /// Every state.
    pub const ALL: &[Self] = &[
        Self::Pending,
        Self::Stale,
        Self::Expired,
        Self::Rejected,
        Self::Committing,
        Self::Committed,
        Self::Failed,
        Self::Applied,
        Self::Undone,
    ];

    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Expired => "expired",
            Self::Committed => "committed",
            Self::Applied => "applied",
            Self::Undone => "undone",
            Self::Committing => "committing",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Stale => "stale",
        }
    }
}

/// What is fixed when a plan is made, and small enough to list.
#[derive(Clone, Debug)]
pub(crate) struct PlanHeading {
    pub(crate) subject: Subject,
    pub(crate) call: PlannedCall,
    /// The ctx's `thread`, under the caller's mask.
    pub(crate) thread: Option<Value>,
    /// Whose it is, if its caller has `private`.
    pub(crate) conversation: Option<Conversation>,
    /// The files of its proposal, or of its first writes.
    pub(crate) paths: Vec<String>,
    /// A hash of its tool, and of the policy for that tool and its caller. A plan of 0.1.0 has none.
    pub(crate) terms: Option<HexDigest>,
    /// What the tool gave, if it ran to its end. A commit of its writes has this as its result.
    pub(crate) result: Option<PlanResult>,
}

/// What tells a pending plan from a repeat of its call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Twin {
    /// A hash of the tool, the caller, `ctx.from`, `ctx.thread` and the arguments.
    pub(crate) request: HexDigest,
    /// A hash of all that the plan would do, and rests on.
    pub(crate) change: HexDigest,
}

/// A plan as a store finds it.
#[derive(Clone, Debug)]
pub(crate) struct StoredPlan {
    pub(crate) id: PlanId,
    pub(crate) made: SystemTime,
    pub(crate) state: PlanState,
    pub(crate) heading: PlanHeading,
    pub(crate) progress: PlanProgress,
}

impl From<StoredPlan> for Plan {
    fn from(stored: StoredPlan) -> Self {
        let PlanHeading { subject, call, paths, .. } = stored.heading;
        Self {
            id: stored.id.to_string(),
            state: stored.state,
            time: humantime::format_rfc3339_seconds(stored.made).to_string(),
            tool: subject.tool.unwrap_or_default(),
            caller: subject.caller,
            paths,
            call,
            progress: stored.progress,
        }
    }
}

/// All that it takes to commit a plan.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Proposal {
    /// The toolbox's digest when the plan was made.
    pub(crate) digest: HexDigest,
    /// Empty if there is a step, since its commit reads everything afresh.
    pub(crate) read_set: ReadSet,
    pub(crate) changes: Vec<FileChange>,
    /// Its step in full, if it has one. A plan of 0.1.0 has only the outline in its heading.
    pub(crate) step: Vec<StepPart>,
    /// Present if its commit is held to that step.
    pub(crate) replay: Option<Replay>,
    /// How many ways out its call was let through before its conversation held anything.
    pub(crate) free_ways_out: u64,
    /// The request's own text, with nothing redacted.
    pub(crate) arguments: String,
    pub(crate) ctx: String,
    pub(crate) caller: Identity,
    /// The host's own variables, which the commit withholds too.
    pub(crate) withheld_variables: Vec<String>,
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
        PlanState::Committing => "the plan is being committed",
        PlanState::Failed => "the plan's commit has failed, and is never run again",
        PlanState::Rejected => "the plan was rejected",
        PlanState::Stale => {
            "the plan is stale, having changed nothing; `synsema tools plans ID` says why"
        }
    }
}

/// A path from the toolbox, or the whole path if it lies outside.
pub(crate) fn shown_path(path: &Path, toolbox: &Path) -> String {
    match path.strip_prefix(toolbox) {
        Ok(inside) if !inside.as_os_str().is_empty() => inside.display().to_string(),
        _ => path.display().to_string(),
    }
}
