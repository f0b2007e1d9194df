//! Whether a toolbox may run, and what to tell its caller when it may not.
//!
//! Invariant: the verdict comes from hashes alone. Sources are parsed only to word a refusal.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use synsema_bytecode::escape::visible;
use synsema_compiler::manifest::Permission;

use crate::folder::tool_name;
use crate::store::{Approval, Store};
use crate::{CallError, Snapshot, Tool};

/// Why every tool is stopped. It displays on one line, and is safe on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Notice {
    reasons: Vec<String>,
}

impl Notice {
    /// The notice for these files, or `None` if they are exactly those that were approved.
    pub(crate) fn of(snapshot: &Snapshot, approval: Option<&Approval>) -> Option<Self> {
        if approval.is_some_and(|it| it.covers(snapshot)) {
            return None;
        }
        let mut reasons: Vec<_> = snapshot.obstacles().iter().map(ToString::to_string).collect();
        if approval.is_none() {
            reasons.push("the toolbox has no approval".to_owned());
        }
        reasons.extend(differences(snapshot, approval));
        reasons.extend(snapshot.callers().err().map(|fault| fault.to_string()));
        Some(Self { reasons: reasons.iter().map(|reason| visible(reason).into_owned()).collect() })
    }

    /// One line for each file or limit that is at fault.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }
}

/// The approval in force, if it is of exactly these files.
pub(crate) fn approval_of(snapshot: &Snapshot, store: &Store) -> Result<Approval, CallError> {
    let approval = store.approval().map_err(CallError::refused)?;
    match Notice::of(snapshot, approval.as_ref()) {
        Some(notice) => Err(CallError::refused(notice)),
        None => approval.ok_or_else(|| CallError::refused("the toolbox has no approval")),
    }
}

impl Approval {
    /// Whether these files are exactly those that were approved.
    pub(crate) fn covers(&self, snapshot: &Snapshot) -> bool {
        self.digest == snapshot.digest().to_string() && snapshot.obstacles().is_empty()
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("not approved: every tool is stopped until a person runs ")?;
        write!(f, "`synsema tools approve`. {}", self.reasons.join("; "))
    }
}

fn differences(snapshot: &Snapshot, approval: Option<&Approval>) -> Vec<String> {
    let tools = snapshot.tools();
    let mut recorded = approval.map(|it| it.files.clone()).unwrap_or_default();
    let mut found = Vec::new();
    for (path, hash) in snapshot.hashes() {
        let state = match recorded.remove(path) {
            Some(approved) if approved == hash.to_string() => continue,
            Some(_) => "changed",
            None => "new",
        };
        found.push(match reach(path, &tools) {
            Some(reach) => format!("`{path}` is {state}, and {reach}"),
            None => format!("`{path}` is {state}"),
        });
    }
    let removed = recorded.keys().filter(|path| snapshot.lacks(path));
    found.extend(removed.map(|path| format!("`{path}` is removed")));
    found
}

/// A module runs under the ceiling of each tool that uses it.
fn reach(path: &str, tools: &[Tool]) -> Option<String> {
    let uses_it = |tool: &&Tool| tool.project.files().iter().any(|file| file.path() == path);
    let users: Vec<_> = tools.iter().filter(uses_it).filter(|it| it.hash().is_some()).collect();
    if users.is_empty() {
        return tool_name(path).map(|_| "it does not load".to_owned());
    }
    let mut ceiling: Vec<_> = users.into_iter().flat_map(Tool::ceiling).cloned().collect();
    let mut seen = BTreeSet::new();
    ceiling.retain(|line| seen.insert(describe(line)));
    Some(format!("it can touch: {}", describe_ceiling(&ceiling)))
}

/// A ceiling on one line, as in `net(a.example), env(LAMPSON_CTX)`. It is not escaped.
pub fn describe_ceiling(ceiling: &[Permission]) -> String {
    if ceiling.is_empty() {
        return "nothing outside itself".to_owned();
    }
    ceiling.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn describe(Permission { cap, scope, hosts, .. }: &Permission) -> String {
    let scope = scope.as_ref().map(|scope| format!("({scope})")).unwrap_or_default();
    let lead = if hosts.is_empty() { "" } else { " for " };
    format!("{}{scope}{lead}{}", cap.name(), hosts.join(" and "))
}
