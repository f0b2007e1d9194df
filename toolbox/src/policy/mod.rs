//! Who may call what: `policy.toml`.
//!
//! Invariant: a policy only takes away. Where there is one, a call is one of its callers or is
//! refused, and a policy that cannot be read whole has no callers.

mod approvers;
mod caller;
mod file;
mod flow;
mod mode;
mod record;
mod routes;
mod rules;
mod slips;
#[cfg(test)]
mod tests;
mod widening;

pub(crate) use approvers::{PlanRights, Rights, explain_approver};
pub(crate) use caller::spell_grants;
pub use caller::{Caller, CallerGrant};
pub use file::PolicyError;
pub(crate) use file::locate;
pub use mode::Mode;
pub(crate) use mode::Treatment;
pub use routes::Route;
pub(crate) use routes::{lets_model_choose_host, routes};
use rules::rule_widenings;
pub(crate) use rules::{CommitRule, RuleWidening, RulesByTool, ToolRules, Turns, spell_patterns};
use serde_json::{Value, json};
pub(crate) use slips::{Slip, slips};
use synsema_bytecode::capability::Anchors;
pub use widening::{Gain, PolicyWidening};
use widening::{caller_rule_widenings, widenings};

use crate::folder::{POLICY_FILE, Snapshot, Tool, tool_name};
use crate::model::{Actor, CallError, HexDigest, Identity, user_id};

/// All that `policy.toml` says.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// Sorted by name.
    pub(crate) callers: Vec<Caller>,
    pub(crate) tools: RulesByTool,
}

/// The policy of a toolbox, if it has one.
pub(crate) fn read(snapshot: &Snapshot) -> Result<Option<Policy>, PolicyError> {
    read_with(snapshot, &|_, _| true)
}

/// As [`read`], and each argument that the policy names must be a parameter of its tool.
pub(crate) fn read_for_approval(
    snapshot: &Snapshot,
    tools: &[Tool],
) -> Result<Option<Policy>, PolicyError> {
    read_with(snapshot, &|name, argument| {
        let manifest =
            tools.iter().find(|tool| tool.name() == name).and_then(|tool| tool.manifest.as_ref());
        // A tool with no schema is broken, and never runs.
        let Some(schema) = manifest.and_then(|manifest| manifest.input_schema.as_ref()) else {
            return true;
        };
        schema.get("properties").is_some_and(|properties| properties.get(argument).is_some())
    })
}

fn read_with(
    snapshot: &Snapshot,
    has_parameter: &dyn Fn(&str, &str) -> bool,
) -> Result<Option<Policy>, PolicyError> {
    let Some(bytes) = snapshot.file(POLICY_FILE) else { return Ok(None) };
    // A tool behind an obstacle may well be there, and the obstacle is reported instead.
    let is_tool = &|name: &str| {
        let path = format!("{name}.syn");
        tool_name(&path).is_some()
            && (snapshot.file(&path).is_some() || !snapshot.obstacles().is_empty())
    };
    file::Reader { bytes, anchors: &snapshot.anchors(), is_tool, has_parameter }.policy().map(Some)
}

/// The policy that was approved. Its tools may be gone by now. If it does not read, it allowed nothing.
pub(crate) fn read_approved(bytes: &[u8], anchors: &Anchors) -> Policy {
    file::Reader::of_earlier_policy(bytes, anchors).policy().unwrap_or_default()
}

/// The rules for one tool, which are the defaults unless a policy writes others.
pub(crate) fn rules_for(policy: Option<&Policy>, tool: &str) -> ToolRules {
    policy.and_then(|policy| policy.tools.get(tool)).cloned().unwrap_or_default()
}

/// What a policy allows its callers and its tools that an earlier one did not. `None` is no policy.
pub(crate) fn compare(
    snapshot: &Snapshot,
    old: Option<&Policy>,
    new: Option<&Policy>,
) -> (Vec<PolicyWidening>, Vec<RuleWidening>) {
    let no_rules = RulesByTool::new();
    let mut of_rules = rule_widenings(
        old.map_or(&no_rules, |old| &old.tools),
        new.map_or(&no_rules, |new| &new.tools),
    );
    // A tool that was removed takes its rules with it, and can do nothing.
    of_rules.retain(|widening| {
        let [_, tool, _] = widening.place();
        snapshot.tool_names().any(|name| name == tool)
    });
    // With no policy every call had every right, so a first one can only narrow its callers.
    let Some(old) = old else { return (Vec::new(), of_rules) };
    if let Some(new) = new {
        of_rules.extend(caller_rule_widenings(&old.callers, &new.callers));
    }
    (widenings(&old.callers, new.map(|new| new.callers.as_slice())), of_rules)
}

/// A hash of a tool, and of all that the policy says of it and of a caller. A plan stands while this does.
pub(crate) fn terms(
    policy: Option<&Policy>,
    tool: &str,
    tool_hash: &str,
    caller: &str,
) -> HexDigest {
    let said = policy.map(|policy| {
        let caller = policy.callers.iter().find(|known| known.name == caller).map(Caller::to_json);
        let rules = policy.tools.get(tool).cloned().unwrap_or_default();
        let turns = rules.turns.map(|turns| turns.to_string());
        let afresh = rules.commit == CommitRule::Afresh;
        let mut said =
            vec![("caller", json!(caller)), ("turns", json!(turns)), ("afresh", json!(afresh))];
        // Left out by default, so that the plans of an earlier version keep their hash.
        if rules.requests.has_patterns() {
            said.push(("requests", json!(rules.requests)));
        }
        Value::from_iter(said)
    });
    HexDigest::of(json!([tool_hash, said]).to_string())
}

/// The caller that an identity stands for. `from` is that of the call's ctx.
pub(crate) fn find_caller(
    snapshot: &Snapshot,
    policy: Option<&Policy>,
    identity: &Identity,
    from: Option<&Value>,
    system_user: &Actor,
) -> Result<Caller, CallError> {
    let found = match (policy.map(|policy| policy.callers.as_slice()), identity) {
        (None, Identity::Named(name)) => {
            Err(format!("there is no caller named `{name}`, and no `{POLICY_FILE}`"))
        }
        (None, _) => Ok(Caller::system_user(system_user, snapshot.tool_names())),
        (Some(_), Identity::Unnamed) => {
            Err(format!("the toolbox has a `{POLICY_FILE}`, so name a caller with `--as`"))
        }
        (Some(callers), Identity::Named(name)) => caller_named(callers, name),
        (Some(callers), Identity::FromCtx) => caller_of_user(callers, from),
    };
    found.map_err(CallError::Refused)
}

fn caller_named(callers: &[Caller], name: &str) -> Result<Caller, String> {
    let found = callers.iter().find(|caller| caller.name == name);
    found.cloned().ok_or_else(|| format!("there is no caller named `{name}`"))
}

fn caller_of_user(callers: &[Caller], from: Option<&Value>) -> Result<Caller, String> {
    let id = user_id(from).ok_or("the call has no `ctx.from.id` to find its caller by")?;
    let groups = from.and_then(|from| from.get("groups")?.as_array());
    let groups: Vec<_> = groups.into_iter().flatten().filter_map(Value::as_str).collect();
    let is_user = |caller: &&Caller| caller.includes(&id, &groups);
    match callers.iter().filter(is_user).collect::<Vec<_>>().as_slice() {
        [caller] => Ok((*caller).clone()),
        [] => Err(format!("no caller matches the user `{id}`")),
        _ => Err(format!("several callers match the user `{id}`")),
    }
}
