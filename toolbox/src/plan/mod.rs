//! Plans: what a person lists, commits and undoes.
//!
//! Invariant: a caller's [`Answer`](crate::Answer) never holds a plan's content. Only a
//! [`Preview`] does, and no server asks for one.

mod basis;
mod commit;
mod preview;
mod undo;

use std::path::Path;

pub(crate) use basis::Basis;
pub(crate) use commit::claim;
pub use preview::{PlannedFile, Preview};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_runtime::FileChange;

use crate::store::{Heading, Store, StoredPlan, Subject};
use crate::{CallError, Error, Identity, PlanState, Toolbox};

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

/// All that it takes to commit a plan.
#[derive(Serialize, Deserialize)]
pub(crate) struct Proposal {
    /// Of the toolbox.
    pub(crate) digest: String,
    pub(crate) basis: Basis,
    pub(crate) changes: Vec<FileChange>,
    /// As the call had them.
    pub(crate) arguments: String,
    pub(crate) ctx: String,
    pub(crate) caller: Identity,
    pub(crate) withheld_variable: Option<String>,
    /// The caps on spending of the process that made the call.
    pub(crate) spending_caps: Option<String>,
}

/// Why a plan was not committed or undone.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// No plan has this id.
    #[error("there is no plan `{0}`; `synsema tools plans` lists them")]
    Unknown(String),
    /// It is not in the state that this starts from.
    #[error("{}", out_of_turn(*.0))]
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

fn out_of_turn(state: PlanState) -> &'static str {
    match state {
        PlanState::Pending => "the plan is still pending, so it has changed nothing",
        PlanState::Expired => "the plan expired after a day, having changed nothing",
        PlanState::Committed => "the plan is already committed",
        PlanState::Applied => "the plan is already applied",
        PlanState::Undone => "the plan has been undone",
    }
}

impl Toolbox {
    /// The plans of the last 30 days, oldest first.
    pub fn plans(&self) -> Result<Vec<Plan>, Error> {
        let Some(store) = Store::open_existing(self.root())? else { return Ok(Vec::new()) };
        Ok(store.plans()?.into_iter().map(Plan::from).collect())
    }
}

impl From<StoredPlan> for Plan {
    fn from(StoredPlan { id, made, state, heading }: StoredPlan) -> Self {
        let Heading { subject: Subject { tool, caller, .. }, call, paths } = heading;
        let time = humantime::format_rfc3339_seconds(made).to_string();
        Self { id, state, time, tool: tool.unwrap_or_default(), caller, paths, call }
    }
}

fn find(store: &Store, id: &str) -> Result<StoredPlan, PlanError> {
    let mut plan = store.plan(id)?.ok_or_else(|| PlanError::Unknown(id.to_owned()))?;
    for path in store.telling_paths(id)? {
        plan.heading.subject.secrets.add(&path);
    }
    Ok(plan)
}

/// A path from the toolbox, or whole if it lies outside.
pub(crate) fn shown_path(path: &Path, toolbox: &Path) -> String {
    let inside = path.strip_prefix(toolbox).ok().filter(|it| !it.as_os_str().is_empty());
    inside.unwrap_or(path).display().to_string()
}
