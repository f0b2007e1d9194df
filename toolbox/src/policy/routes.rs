//! The routes by which a model could carry data from one of a caller's tools to another.
//!
//! They follow from the ceilings, and only explain. What is held is decided at the gate, use by use.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_compiler::manifest::Manifest;

use super::Caller;

/// One place that a caller's tools can read, and the tools by which a model could send it elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Route {
    /// The place, as an item of `private` would name it.
    pub source: String,
    /// The tools that can read it.
    pub from: Vec<String>,
    /// The tools whose arguments choose the host of a request, or reach a command.
    pub to: Vec<String>,
    /// Whether all of the place is private.
    #[serde(rename = "guarded")]
    pub is_guarded: bool,
}

impl Route {
    /// The line of the policy that guards all of these routes, with what is private already.
    pub(crate) fn guarding_line(caller: &Caller, routes: &[Self]) -> String {
        let kept = caller.private.iter().map(|item| &item.written);
        let added = routes.iter().filter(|route| !route.is_guarded).map(|route| &route.source);
        // A JSON string is a TOML string too.
        let items = kept.chain(added).map(|item| serde_json::json!(item).to_string());
        format!("private = [{}]", Vec::from_iter(items).join(", "))
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, from {} to {}", self.source, self.from.join(", "), self.to.join(", "))
    }
}

/// A caller's routes. `manifests` are those of the tools that are not broken, whoever has them.
pub(crate) fn routes(caller: &Caller, manifests: &[&Manifest], anchors: &Anchors) -> Vec<Route> {
    let tools = manifests.iter().filter(|manifest| caller.tools.contains(&manifest.name));
    let senders = tools.clone().filter(|manifest| can_send(caller, manifest, anchors));
    let senders: Vec<_> = senders.map(|manifest| manifest.name.clone()).collect();
    if senders.is_empty() {
        return Vec::new();
    }

    let rules = caller.flow_rules();
    let mut routes = BTreeMap::new();
    for manifest in tools {
        for grant in usable_grants(caller, manifest, anchors).iter().filter(|it| is_source(it)) {
            let route = routes.entry(spell(grant)).or_insert_with_key(|source| Route {
                source: source.clone(),
                from: Vec::new(),
                to: senders.clone(),
                is_guarded: rules.is_private(grant),
            });
            if route.from.last() != Some(&manifest.name) {
                route.from.push(manifest.name.clone());
            }
        }
    }
    routes.into_values().collect()
}

/// Even a GET then carries what the model writes to someone whom the model picks. With one host
/// granted there is nothing to choose.
pub(crate) fn lets_model_choose_host(manifest: &Manifest) -> bool {
    let grants: Vec<_> =
        manifest.ceiling.iter().filter(|line| line.cap == Capability::Net).collect();
    let has_choice = grants.len() > 1 || grants.iter().any(|line| line.has_many_hosts());
    has_choice && is_steered(manifest, Capability::Net)
}

fn can_send(caller: &Caller, manifest: &Manifest, anchors: &Anchors) -> bool {
    let grants = usable_grants(caller, manifest, anchors);
    let has = |kind| grants.iter().any(|grant| grant.capability() == kind);
    (has(Capability::Net) && lets_model_choose_host(manifest))
        || (has(Capability::Exec) && is_steered(manifest, Capability::Exec))
}

fn is_steered(manifest: &Manifest, capability: Capability) -> bool {
    manifest.effects.iter().any(|effect| effect.cap == capability && !effect.steered_by.is_empty())
}

/// A tool's grants, each narrowed to the caller's if those are within it.
fn usable_grants(caller: &Caller, manifest: &Manifest, anchors: &Anchors) -> Vec<Grant> {
    let limits = caller.limits().unwrap_or_default();
    let limits: Vec<_> = limits.iter().flat_map(Grant::halves).collect();
    let declared = manifest.ceiling.iter().filter_map(|line| line.grant(anchors));
    let mut usable = Vec::new();
    for grant in declared.flat_map(|grant| grant.halves()) {
        if caller.holds(&grant) {
            usable.push(grant);
        } else {
            usable.extend(limits.iter().filter(|limit| grant.covers_grant(limit)).cloned());
        }
    }
    usable
}

fn is_source(grant: &Grant) -> bool {
    match grant.capability() {
        Capability::FileRead | Capability::Secret => true,
        // A database in memory starts empty.
        Capability::Db | Capability::DbRead => grant.scope() != Some(":memory:"),
        _ => false,
    }
}

fn spell(grant: &Grant) -> String {
    let name = grant.capability().name();
    match grant.scope() {
        Some(scope) => format!("{name}={scope}"),
        None => name.to_owned(),
    }
}
