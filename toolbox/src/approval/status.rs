//! How each tool stands against the approval in force.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use synsema_bytecode::capability::Capability;
use synsema_compiler::manifest::Permission;

use super::Notice;
use super::ceiling::ceiling_change;
use super::comparison::approved_tool;
use super::in_force::{Approvals, Standing};
use crate::folder::{Snapshot, Tool};
use crate::model::{
    Approval, ApprovedTool, CTX_VARIABLE, Environment, Result, SignedApproval, State,
};
use crate::policy;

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
    /// Its statement, if the host has signers and enough of them have signed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed: Option<SignedApproval>,
    /// What does not stop it, and is probably a mistake. These are not escaped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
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
    /// Why this host does not run it, even when it is approved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<String>,
    /// The JSON Schema of its result, if it says what it gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
}

impl Status {
    /// Checks every tool, and compares the files with their approval.
    pub(crate) fn read(
        snapshot: &Snapshot,
        approvals: &Approvals,
        variables: &Environment,
    ) -> Result<Self> {
        let mut as_approved = snapshot.clone();
        let mut standing = approvals.standing(&mut as_approved)?;
        let tools = as_approved.tools();
        if standing.is_unchanged
            && standing.signed.is_some()
            && let Some(approval) = &mut standing.approval
        {
            take_ceilings_from_the_bytes(Arc::make_mut(approval), &tools);
        }

        let mut status = Self::of(&as_approved, &tools, &standing, approvals.trust.is_some());
        // This is the digest that a new approval would have.
        status.digest = snapshot.digest().to_string();
        status.warnings.extend(unset_variables(&tools, variables));
        Ok(status)
    }

    /// Notes the tools that cannot run because other machines share the store.
    pub(crate) fn note_shared_store(&mut self, snapshot: &Snapshot) {
        let anchors = snapshot.anchors();
        for status in &mut self.tools {
            if snapshot.tool(&status.name).is_some_and(|tool| tool.writes_to_disk(&anchors)) {
                let refusal = Tool::refusal_on_shared_store(&status.name);
                self.warnings.push(refusal.clone());
                status.refused = Some(refusal);
            }
        }
    }

    /// `tools` are those of the snapshot, checked.
    pub(super) fn of(
        snapshot: &Snapshot,
        tools: &[Tool],
        standing: &Standing,
        needs_signature: bool,
    ) -> Self {
        // A statement that has expired or is revoked approves no tool, though it still names them.
        let approval = standing.approval.as_ref().filter(|_| standing.objection.is_none());
        let mut names: BTreeSet<_> = snapshot.tool_names().collect();
        if let Some(approval) = approval {
            names.extend(approval.tools.keys().map(String::as_str));
        }
        let status_of = |name| {
            let tool = tools.iter().find(|tool| tool.name() == name);
            let approved = approval.and_then(|approval| approval.tools.get(name));
            ToolStatus::of(snapshot, name, tool, approved)
        };

        let ready = standing.in_force().is_some();
        // A fault of the policy is among the notice's reasons.
        let policy = policy::read(snapshot).unwrap_or_default();
        Self {
            ready,
            digest: snapshot.digest().to_string(),
            tools: names.into_iter().map(status_of).collect(),
            warnings: policy::slips(snapshot, policy.as_ref())
                .iter()
                .map(ToString::to_string)
                .collect(),
            callers: policy
                .map(|policy| policy.callers.into_iter().map(|caller| caller.name).collect()),
            signed: standing.signed.clone(),
            notice: if ready {
                None
            } else {
                Some(Notice::explain(snapshot, standing, needs_signature))
            },
        }
    }
}

/// Of a statement's list, only the word that a tool is broken counts: its signer was told that it would not run.
fn take_ceilings_from_the_bytes(approval: &mut Approval, tools: &[Tool]) {
    let listed = mem::take(&mut approval.tools);
    for tool in tools {
        let mut approved = approved_tool(tool);
        approved.broken |= listed.get(tool.name()).is_some_and(|listed| listed.broken);
        approval.tools.insert(tool.name().to_owned(), approved);
    }
}

fn unset_variables(tools: &[Tool], variables: &Environment) -> Vec<String> {
    let mut warnings = Vec::new();
    for tool in tools.iter().filter(|tool| !tool.is_broken()) {
        for line in tool.ceiling() {
            let kind = match line.cap {
                Capability::Env => "variable",
                Capability::Secret => "secret",
                _ => continue,
            };
            if let Some(name) = &line.scope
                && name != CTX_VARIABLE
                && variables.get(name).is_none()
            {
                warnings.push(format!(
                    "`{}` declares the {kind} {name}, which is not set",
                    tool.name()
                ));
            }
        }
    }
    warnings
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
            refused: None,
            hash: hash.map(str::to_owned),
            ceiling: ceiling.to_vec(),
            widened: change.widened.into_iter().cloned().collect(),
            description: manifest.and_then(|manifest| manifest.description.clone()),
            input_schema: manifest.and_then(|manifest| manifest.input_schema.clone()),
            output_schema: manifest.and_then(|manifest| manifest.output_schema.clone()),
        }
    }
}
