//! How each tool stands against the approval in force.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;
use synsema_compiler::manifest::Permission;

use super::Notice;
use super::ceiling::ceiling_change;
use super::in_force::approval_for;
use crate::folder::{Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, Result, State};
use crate::policy;
use crate::store::Store;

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

impl Status {
    /// Checks every tool, and compares the files with the approval in a store, if there is a store.
    pub(crate) fn read(
        snapshot: &Snapshot,
        store: Option<&dyn Store>,
        location: &Path,
    ) -> Result<Self> {
        let mut as_approved = snapshot.clone();
        let approval = match store {
            Some(store) => approval_for(&mut as_approved, store)?,
            None => None,
        };
        let status = Self::of(&as_approved, &as_approved.tools(), approval.as_ref(), location);
        // This is the digest that a new approval would have.
        Ok(Self { digest: snapshot.digest().to_string(), ..status })
    }

    /// `tools` are those of the snapshot, checked.
    pub(super) fn of(
        snapshot: &Snapshot,
        tools: &[Tool],
        approval: Option<&Approval>,
        store: &Path,
    ) -> Self {
        let mut names: BTreeSet<_> = snapshot.tool_names().collect();
        if let Some(approval) = approval {
            names.extend(approval.tools.keys().map(String::as_str));
        }
        let status_of = |name| {
            let tool = tools.iter().find(|tool| tool.name() == name);
            let approved = approval.and_then(|approval| approval.tools.get(name));
            ToolStatus::of(snapshot, name, tool, approved)
        };

        let notice = Notice::of(snapshot, approval, store);
        // A fault of the policy is among the notice's reasons.
        let callers = policy::read(snapshot).unwrap_or_default().map(|policy| policy.callers);
        Self {
            ready: notice.is_none(),
            digest: snapshot.digest().to_string(),
            tools: names.into_iter().map(status_of).collect(),
            callers: callers.map(|callers| callers.into_iter().map(|caller| caller.name).collect()),
            notice,
        }
    }
}

impl ToolStatus {
    fn of(
        snapshot: &Snapshot,
        name: &str,
        tool: Option<&Tool>,
        approved: Option<&ApprovedTool>,
    ) -> Self {
        let hash = tool.and_then(Tool::hash);
        let state = match (tool, approved) {
            (None, _) if snapshot.lacks(&format!("{name}.syn")) => State::Removed,
            // Its file may be there, behind an obstacle.
            (None, _) => State::Broken,
            (Some(tool), _) if tool.is_broken() => State::Broken,
            (Some(_), None) => State::New,
            (Some(_), Some(approved)) => approved.state_of(hash),
        };

        let ceiling = tool.map(Tool::ceiling).unwrap_or_default();
        let change = ceiling_change(approved, ceiling, snapshot);
        let manifest = tool.and_then(|tool| tool.manifest.as_ref());
        Self {
            name: name.to_owned(),
            state,
            hash: hash.map(str::to_owned),
            ceiling: ceiling.to_vec(),
            widened: change.widened.into_iter().cloned().collect(),
            description: manifest.and_then(|manifest| manifest.description.clone()),
            input_schema: manifest.and_then(|manifest| manifest.input_schema.clone()),
        }
    }
}
