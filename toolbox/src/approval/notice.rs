//! Whether a toolbox may run, and what to tell its caller when it may not.
//!
//! Invariant: the verdict comes from hashes alone. Sources are parsed only to word a refusal.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use synsema_bytecode::escape::visible;

use super::ceiling::{describe_ceiling, describe_grant};
use crate::folder::{Snapshot, Tool, tool_name};
use crate::model::{Approval, CallError};
use crate::policy;
use crate::store::Store;

/// The approval in force, if it is of exactly these files.
pub(crate) fn require_approval(
    snapshot: &Snapshot,
    store: &dyn Store,
) -> Result<Approval, CallError> {
    match store.approval().map_err(CallError::refused)? {
        Some(approval) if snapshot.is_covered_by(&approval) => Ok(approval),
        approval => Err(CallError::refused(Notice::explain(snapshot, approval.as_ref()))),
    }
}

/// Why every tool is stopped. It displays on one line, and is safe on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Notice {
    reasons: Vec<String>,
}

impl Notice {
    /// The notice for these files, or `None` if they are exactly those that were approved.
    pub(super) fn of(snapshot: &Snapshot, approval: Option<&Approval>) -> Option<Self> {
        if approval.is_some_and(|approval| snapshot.is_covered_by(approval)) {
            return None;
        }
        Some(Self::explain(snapshot, approval))
    }

    fn explain(snapshot: &Snapshot, approval: Option<&Approval>) -> Self {
        let mut reasons: Vec<_> = snapshot.obstacles().iter().map(ToString::to_string).collect();
        if approval.is_none() {
            reasons.push("the toolbox has no approval".to_owned());
        }
        reasons.extend(differing_files(snapshot, approval));
        if let Err(fault) = policy::callers(snapshot) {
            reasons.push(fault.to_string());
        }
        Self { reasons: reasons.iter().map(|reason| visible(reason).into_owned()).collect() }
    }

    /// One line for each file or limit that is at fault.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("not approved: every tool is stopped until a person runs ")?;
        write!(f, "`synsema tools approve`. {}", self.reasons.join("; "))
    }
}

/// One reason for each file that is new, changed or removed.
fn differing_files(snapshot: &Snapshot, approval: Option<&Approval>) -> Vec<String> {
    let tools = snapshot.tools();
    let mut not_yet_seen = approval.map(|approval| approval.files.clone()).unwrap_or_default();
    let mut reasons = Vec::new();
    for (path, hash) in snapshot.hashes() {
        let state = match not_yet_seen.remove(path) {
            Some(approved) if approved == hash.into() => continue,
            Some(_) => "changed",
            None => "new",
        };
        reasons.push(match describe_reach(path, &tools) {
            Some(reach) => format!("`{path}` is {state}, and {reach}"),
            None => format!("`{path}` is {state}"),
        });
    }
    for path in not_yet_seen.keys().filter(|path| snapshot.lacks(path)) {
        reasons.push(format!("`{path}` is removed"));
    }
    reasons
}

/// What a file could touch now. A module runs under the ceiling of each tool that uses it.
fn describe_reach(path: &str, tools: &[Tool]) -> Option<String> {
    let runs_it = |tool: &&Tool| {
        tool.hash().is_some() && tool.project.files().iter().any(|file| file.path() == path)
    };
    let importers: Vec<_> = tools.iter().filter(runs_it).collect();
    if importers.is_empty() {
        return tool_name(path).map(|_| "it does not load".to_owned());
    }
    let mut ceiling: Vec<_> = importers.into_iter().flat_map(Tool::ceiling).cloned().collect();
    let mut seen = BTreeSet::new();
    ceiling.retain(|grant| seen.insert(describe_grant(grant)));
    Some(format!("it can touch: {}", describe_ceiling(&ceiling)))
}
