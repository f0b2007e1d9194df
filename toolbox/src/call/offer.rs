//! What a caller is shown before it calls.
//!
//! Invariant: an offer holds the tools that a call by this caller would find, and no trace of others.

use serde::Serialize;
use serde_json::Value;
use synsema_bytecode::capability::Anchors;
use synsema_compiler::manifest::Permission;

use super::Context;
use crate::folder::{README_FILE, Tool};
use crate::model::{CallError, Identity};
use crate::policy::{self, Caller, ToolRules, spell_patterns};

/// A caller's tools at one moment. It serializes as `tools permissions --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// The caller's name, as the audit log has it.
    pub caller: String,
    /// Its tools that are not broken, by name.
    pub tools: Vec<OfferedTool>,
    /// The toolbox's `README.md`.
    #[serde(skip)]
    pub readme: Option<String>,
}

/// One tool of an [`Offer`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OfferedTool {
    /// The name that it is called by.
    pub name: String,
    /// Its `intent:`.
    #[serde(skip)]
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    #[serde(skip)]
    pub input_schema: Value,
    /// Its approval hash.
    #[serde(skip)]
    pub hash: String,
    /// Whether any of its effects may alter the world.
    #[serde(skip)]
    pub changes: bool,
    /// Whether a call of it by this caller may wait for a person.
    #[serde(skip)]
    pub can_wait: bool,
    /// Its grants that the caller holds whole, with `file` split into its halves.
    pub granted: Vec<Permission>,
    /// The rest of its grants.
    pub missing: Vec<Permission>,
    /// The only requests that it may send, if the policy lists them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<Vec<String>>,
    /// The requests that the policy says change nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reads: Vec<String>,
}

/// The tools that a caller has now, or the refusal that each of its calls would get.
pub(crate) fn offer(context: &Context, identity: &Identity) -> Result<Offer, CallError> {
    let mut snapshot = context.snapshot();
    let approval = context.require_approval(&mut snapshot)?;
    let policy = policy::read(&snapshot).map_err(CallError::refused)?;
    let caller = policy::find_caller(&snapshot, policy.as_ref(), identity, None, &context.user)?;
    let anchors = snapshot.anchors();

    let mut tools = Vec::new();
    for name in &caller.tools {
        let was_sound = approval.tools.get(name).is_some_and(|approved| !approved.broken);
        if was_sound && let Some(tool) = snapshot.tool(name) {
            let rules = policy::rules_for(policy.as_ref(), name);
            tools.extend(offered_tool(tool, &rules, &caller, &anchors));
        }
    }
    let readme =
        snapshot.file(README_FILE).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ok(Offer { caller: caller.name, tools, readme })
}

fn offered_tool(
    tool: Tool,
    rules: &ToolRules,
    caller: &Caller,
    anchors: &Anchors,
) -> Option<OfferedTool> {
    if tool.is_broken() {
        return None;
    }
    let manifest = tool.manifest?;
    let is_held = |line: &Permission| line.grant(anchors).is_some_and(|grant| caller.holds(&grant));
    let (granted, missing) = manifest.ceiling.iter().flat_map(halves).partition(is_held);
    let mode = caller.mode_for(&manifest.name);
    Some(OfferedTool {
        can_wait: manifest
            .effects
            .iter()
            .any(|effect| rules.can_change(effect) && mode.holds_back(effect.cap)),
        changes: manifest.effects.iter().any(|effect| rules.can_change(effect)),
        name: manifest.name,
        description: manifest.description,
        input_schema: manifest.input_schema?,
        hash: manifest.hash,
        granted,
        missing,
        requests: rules.requests.allowed.as_deref().map(spell_patterns),
        reads: spell_patterns(&rules.requests.reads),
    })
}

/// A caller may hold one half of `file` and lack the other.
fn halves(line: &Permission) -> impl Iterator<Item = Permission> {
    line.cap.halves().into_iter().map(|cap| {
        let mut half = line.clone();
        half.cap = cap;
        half
    })
}
