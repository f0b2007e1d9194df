//! What a caller is shown before it calls.
//!
//! Invariant: an offer holds the tools that a call by this caller would find, and no trace of others.

use serde::Serialize;
use serde_json::Value;
use synsema_bytecode::capability::{Anchors, Capability};
use synsema_compiler::internal::{Interface, ResultType, Type};
use synsema_compiler::manifest::{Effect, Manifest, Permission};

use super::prepared::PreparedTool;
use super::{Access, Context};
use crate::folder::README_FILE;
use crate::model::{Barred, Identity};
use crate::policy::{self, Caller, Mode, Route, ToolRules, lets_model_choose_host, spell_patterns};

/// A caller's tools at one moment. It serializes as `tools permissions --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// The caller's name, as the audit log has it.
    pub caller: String,
    /// Its tools that are not broken, by name.
    pub tools: Vec<OfferedTool>,
    /// How a model could carry data from one of these tools to another. A server never tells a model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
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
    /// The JSON Schema of the object that it gives this caller, if it promises one.
    #[serde(skip)]
    pub output_schema: Option<Value>,
    /// Its approval hash.
    #[serde(skip)]
    pub hash: String,
    /// Whether any of its effects may alter the world.
    #[serde(skip)]
    pub changes: bool,
    /// Whether it can reach the network or run a command.
    #[serde(skip)]
    pub is_open_world: bool,
    /// Whether its arguments can choose which host a request goes to.
    #[serde(skip)]
    pub lets_model_choose_host: bool,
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
pub(crate) fn offer(
    context: &Context,
    identity: &Identity,
    from: Option<&Value>,
) -> Result<Offer, Barred> {
    offer_from(context, &Access::read(context, identity, from)?)
}

/// The same, for a person.
pub(crate) fn offer_with_routes(context: &Context, identity: &Identity) -> Result<Offer, Barred> {
    let access = Access::read(context, identity, None)?;
    let mut offer = offer_from(context, &access)?;
    if access.prepared.policy()?.is_some() {
        let manifest = |tool: &OfferedTool| access.prepared.tool(&tool.name)?.manifest.as_deref();
        let manifests: Vec<_> = offer.tools.iter().filter_map(manifest).collect();
        offer.routes = policy::routes(&access.caller, &manifests, &access.snapshot.anchors());
    }
    Ok(offer)
}

fn offer_from(context: &Context, access: &Access) -> Result<Offer, Barred> {
    let Access { snapshot, approval, prepared, caller } = access;
    let policy = prepared.policy()?;
    let anchors = snapshot.anchors();

    let mut tools = Vec::new();
    for name in &caller.tools {
        let was_sound = approval.tools.get(name).is_some_and(|approved| !approved.broken);
        if was_sound
            && let Some(tool) = prepared.tool(name)
            && !(tool.writes_to_disk && context.has_shared_store)
        {
            let rules = policy::rules_for(policy, name);
            tools.extend(offered_tool(tool, &rules, caller, &anchors));
        }
    }
    let readme =
        snapshot.file(README_FILE).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    Ok(Offer { caller: caller.name.clone(), tools, routes: Vec::new(), readme })
}

fn offered_tool(
    tool: &PreparedTool,
    rules: &ToolRules,
    caller: &Caller,
    anchors: &Anchors,
) -> Option<OfferedTool> {
    let manifest = tool.manifest.as_deref()?.clone();
    let is_held = |line: &Permission| line.grant(anchors).is_some_and(|grant| caller.holds(&grant));
    let (mut granted, missing): (Vec<_>, Vec<_>) =
        manifest.ceiling.iter().flat_map(halves).partition(is_held);
    granted.extend(missing.iter().filter_map(read_only).filter(is_held));
    let has_way_out = caller.has_way_out_in(&manifest, || anchors.clone());
    let can_wait = can_wait(&manifest, caller, rules, has_way_out);
    let result = promised_result(tool.project.interface()?, caller, can_wait);
    Some(OfferedTool {
        output_schema: result.as_ref().map(ResultType::schema),
        can_wait,
        is_open_world: manifest.ceiling.iter().any(|line| is_open_world(line, anchors)),
        lets_model_choose_host: lets_model_choose_host(&manifest),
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

/// The `type` that a tool says it gives, as this caller's mask leaves it. A call that waits for a
/// person has no result yet, so a tool that can wait promises none.
pub(super) fn promised_result(
    interface: &Interface,
    caller: &Caller,
    can_wait: bool,
) -> Option<ResultType> {
    let mut result = interface.result.clone()?;
    if !matches!(result.ty, Type::Record(..)) || can_wait {
        return None;
    }
    result.ty.mask(&caller.mask);
    Some(result)
}

pub(super) fn can_wait(
    manifest: &Manifest,
    caller: &Caller,
    rules: &ToolRules,
    has_way_out: bool,
) -> bool {
    let mode = caller.mode_for(&manifest.name);
    if has_way_out && mode != Mode::Strict {
        return true;
    }
    let is_refused =
        |effect: &&Effect| effect.cap == Capability::Db && caller.only_reads_databases();
    let mut possible = manifest.effects.iter().filter(|effect| !is_refused(effect));
    possible.any(|effect| rules.can_change(effect) && mode.holds_back(effect.cap))
}

fn is_open_world(line: &Permission, anchors: &Anchors) -> bool {
    matches!(line.cap, Capability::Net | Capability::Exec)
        || line.grant(anchors).is_some_and(|grant| grant.covers_servers())
}

/// A caller that lacks a `db` line may still hold its `db.read`.
fn read_only(line: &Permission) -> Option<Permission> {
    if line.cap != Capability::Db {
        return None;
    }
    let mut narrower = line.clone();
    narrower.cap = Capability::DbRead;
    Some(narrower)
}

/// A caller may hold one half of `file` and lack the other.
fn halves(line: &Permission) -> impl Iterator<Item = Permission> {
    line.cap.halves().into_iter().map(|cap| {
        let mut half = line.clone();
        half.cap = cap;
        half
    })
}
