//! A policy as JSON, in a toolbox's index and in a signed statement.
//!
//! Invariant: the JSON has the shape of `policy.toml`, with most defaults written out, and is read back
//! by the reader of that file. So the two cannot come to mean different things.

use serde_json::{Map, Value, json};
use synsema_bytecode::capability::{Anchors, RequestRules};

use super::{Caller, CallerGrant, CommitRule, Policy, ToolRules, file, spell_grants};

impl Policy {
    /// The `[callers]` table.
    pub(crate) fn callers_record(&self) -> Value {
        self.callers.iter().map(|caller| (caller.name.clone(), caller_record(caller))).collect()
    }

    /// The `[tools]` table.
    pub(crate) fn rules_record(&self) -> Value {
        self.tools.iter().map(|(tool, rules)| (tool.clone(), rules_record(rules))).collect()
    }

    /// The reverse of the two. The policy's tools may be gone by now.
    pub(crate) fn from_records(
        callers: &Value,
        rules: Option<&Value>,
        anchors: &Anchors,
    ) -> Result<Self, String> {
        let document = table([("callers", Some(callers.clone())), ("tools", rules.cloned())]);
        let text = toml::to_string(&document).map_err(|fault| fault.to_string())?;
        file::Reader::of_earlier_policy(text.as_bytes(), anchors)
            .policy()
            .map_err(|fault| fault.cause)
    }
}

fn caller_record(caller: &Caller) -> Value {
    let groups = if caller.groups.is_empty() { None } else { Some(json!(caller.groups)) };
    let approvers = if caller.approvers.is_empty() { None } else { Some(json!(caller.approvers)) };
    table([
        ("users", Some(json!(caller.users))),
        ("groups", groups),
        ("tools", Some(json!(caller.tools))),
        ("grants", caller.written_grants().map(Value::from)),
        ("mask", Some(json!(caller.mask))),
        ("mode", Some(json!(caller.mode))),
        ("unattended", Some(json!(caller.unattended))),
        ("rate", caller.rate.map(|rate| rate.to_string().into())),
        ("private", places_record(&caller.private)),
        ("trusted", places_record(&caller.trusted)),
        ("approvers", approvers),
    ])
}

fn places_record(places: &[CallerGrant]) -> Option<Value> {
    if places.is_empty() { None } else { Some(spell_grants(places).into()) }
}

fn rules_record(rules: &ToolRules) -> Value {
    let commit = match rules.commit {
        CommitRule::Exact => "exact",
        CommitRule::Afresh => "afresh",
    };
    let RequestRules { allowed, reads } = &rules.requests;
    table([
        ("turns", rules.turns.as_ref().map(|turns| turns.to_string().into())),
        ("commit", Some(commit.into())),
        ("requests", allowed.as_ref().map(|allowed| json!(allowed))),
        ("reads", if reads.is_empty() { None } else { Some(json!(reads)) }),
        ("rate", rules.rate.map(|rate| rate.to_string().into())),
    ])
}

/// TOML has no null, so a key with no value is left out.
fn table<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    let present = entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    Value::Object(present.collect::<Map<_, _>>())
}
