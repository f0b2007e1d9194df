//! How each tool stands against the approval in force.
//!
//! Invariant: asking changes nothing, and makes no store.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use synsema_compiler::manifest::{CeilingChange, Permission};

use super::Notice;
use crate::store::{Approval, ApprovedTool, Store};
use crate::{Error, Snapshot, Tool, Toolbox};

/// A toolbox against its approval.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// Whether its tools may run.
    pub ready: bool,
    /// The digest of its covered files.
    pub digest: String,
    /// The tools that it has or had when it was approved, by name.
    pub tools: Vec<ToolStatus>,
    /// The names of its callers, if it has a valid policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callers: Option<Vec<String>>,
    /// Why it is not ready.
    #[serde(rename = "reasons", skip_serializing_if = "Option::is_none")]
    pub notice: Option<Notice>,
}

/// A tool against its approval.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolStatus {
    /// The name that it is called by.
    pub name: String,
    /// How it compares.
    pub state: State,
    /// Its approval hash, if it is there and loads.
    pub hash: Option<String>,
    /// Its `require` lines.
    pub ceiling: Vec<Permission>,
    /// Those of them that allow more than was approved.
    pub widened: Vec<Permission>,
    /// Its `intent:`.
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    pub input_schema: Option<Value>,
}

/// What became of a tool since the approval. Even an approved one runs only in a ready toolbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum State {
    /// It and its modules have the bytes that were approved.
    Approved,
    /// The approval does not have it.
    New,
    /// It or one of its modules has other bytes.
    Changed,
    /// Its file is gone.
    Removed,
    /// It has check errors, or cannot be read.
    Broken,
}

impl From<State> for &'static str {
    fn from(state: State) -> Self {
        match state {
            State::Approved => "approved",
            State::New => "new",
            State::Changed => "changed",
            State::Removed => "removed",
            State::Broken => "broken",
        }
    }
}

impl Toolbox {
    /// What was approved under this name. No source is read, and no file of the toolbox is written.
    pub fn approved_tool(&self, name: &str) -> Result<Option<ApprovedTool>, Error> {
        let Some(store) = Store::open_as_it_is(self.root())? else { return Ok(None) };
        Ok(store.approval()?.and_then(|mut approval| approval.tools.remove(name)))
    }
}

impl ApprovedTool {
    /// How a text with this approval hash compares. One that does not load has none.
    pub fn state_of(&self, hash: Option<&str>) -> State {
        if self.hash.as_deref() != hash {
            State::Changed
        } else if self.broken {
            State::Broken
        } else {
            State::Approved
        }
    }

    /// What it was allowed, unless it was broken and so was never allowed to run.
    pub fn ceiling(&self) -> Option<&[Permission]> {
        (!self.broken).then_some(&self.ceiling)
    }
}

/// How a ceiling differs from the approved one. Nobody agreed to the grants of a broken tool, so
/// mending it widens from nothing.
pub(crate) fn ceiling_change<'a>(
    recorded: Option<&'a ApprovedTool>,
    ceiling: &'a [Permission],
    snapshot: &Snapshot,
) -> CeilingChange<'a> {
    let approved = recorded.and_then(ApprovedTool::ceiling).unwrap_or_default();
    CeilingChange::between(approved, ceiling, &snapshot.anchors())
}

impl Snapshot {
    /// Checks every tool, and compares the files with the approval in force.
    pub fn status(&self) -> Result<Status, Error> {
        let approval =
            Store::open_existing(self.root())?.map_or(Ok(None), |store| store.approval())?;
        Ok(Status::of(self, &self.tools(), approval.as_ref()))
    }
}

impl Status {
    pub(super) fn of(snapshot: &Snapshot, tools: &[Tool], approval: Option<&Approval>) -> Self {
        let recorded_names = approval.iter().flat_map(|it| it.tools.keys()).map(String::as_str);
        let names: BTreeSet<_> = snapshot.tool_names().chain(recorded_names).collect();
        let status_of = |name| {
            let tool = tools.iter().find(|tool| tool.name() == name);
            ToolStatus::of(snapshot, name, tool, approval.and_then(|it| it.tools.get(name)))
        };
        let notice = Notice::of(snapshot, approval);
        let callers = snapshot.callers().unwrap_or_default();
        Self {
            ready: notice.is_none(),
            digest: snapshot.digest().to_string(),
            tools: names.into_iter().filter_map(status_of).collect(),
            callers: callers.map(|all| all.into_iter().map(|caller| caller.name).collect()),
            notice,
        }
    }
}

impl ToolStatus {
    fn of(
        snapshot: &Snapshot,
        name: &str,
        tool: Option<&Tool>,
        recorded: Option<&ApprovedTool>,
    ) -> Option<Self> {
        let hash = tool.and_then(Tool::hash).map(str::to_owned);
        let state = match (tool, recorded) {
            (None, None) => return None,
            (None, Some(_)) if snapshot.lacks(&format!("{name}.syn")) => State::Removed,
            (None, Some(_)) => State::Broken,
            (Some(tool), _) if tool.is_broken() => State::Broken,
            (Some(_), None) => State::New,
            (Some(_), Some(recorded)) => recorded.state_of(hash.as_deref()),
        };

        let ceiling = tool.map(Tool::ceiling).unwrap_or_default();
        let change = ceiling_change(recorded, ceiling, snapshot);
        let manifest = tool.and_then(|tool| tool.manifest.as_ref());
        Some(Self {
            name: name.to_owned(),
            state,
            hash,
            ceiling: ceiling.to_vec(),
            widened: change.widened.into_iter().cloned().collect(),
            description: manifest.and_then(|it| it.description.clone()),
            input_schema: manifest.and_then(|it| it.input_schema.clone()),
        })
    }
}
