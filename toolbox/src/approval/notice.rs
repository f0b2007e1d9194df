//! Whether a toolbox may run, and what to tell its caller when it may not.
//!
//! Invariant: the verdict comes from hashes alone. Sources are parsed only to word a refusal.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use synsema_bytecode::escape::visible;

use super::ceiling::{describe_ceiling, describe_grant};
use super::in_force::{Approvals, Standing};
use super::line_ends;
use crate::folder::{Snapshot, Tool, tool_name};
use crate::model::{Actor, Approval, Bar, Barred, CallError};
use crate::policy;

impl Approvals<'_> {
    /// The approval in force, if it is of exactly these files. A statement is logged when it is first used.
    pub(crate) fn require(
        &self,
        snapshot: &mut Snapshot,
        user: &Actor,
    ) -> Result<Arc<Approval>, Barred> {
        let standing = self.standing(snapshot)?;
        let Some(approval) = standing.in_force() else {
            let notice = Notice::explain(snapshot, &standing, self.trust.is_some());
            return Err(Bar::Stopped.because(CallError::refused(notice)));
        };
        if let (Some(signed), Some(store)) = (&standing.signed, self.store) {
            store.note_statement(&approval.digest, signed, user)?;
        }
        Ok(Arc::clone(approval))
    }

    /// Whether these files may run, for the application and the operator.
    #[cfg(feature = "serve")]
    pub(crate) fn readiness(
        &self,
        snapshot: &mut Snapshot,
    ) -> crate::model::Result<crate::model::Readiness> {
        use crate::model::Readiness;

        let standing = self.standing(snapshot)?;
        if let Some(approval) = standing.in_force() {
            return Ok(Readiness::Ready { digest: approval.digest.clone() });
        }
        let Notice { reasons, .. } = Notice::explain(snapshot, &standing, self.trust.is_some());
        let changed_to =
            if standing.objection.is_none() { Some(snapshot.digest().into()) } else { None };
        Ok(Readiness::Stopped { changed_to, reasons })
    }
}

/// Why every tool is stopped. It displays on one line, and is safe on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Notice {
    reasons: Vec<String>,
    #[serde(skip)]
    remedy: &'static str,
}

impl Notice {
    /// The notice for files that may not run.
    pub(super) fn explain(snapshot: &Snapshot, standing: &Standing, needs_signature: bool) -> Self {
        let mut reasons: Vec<_> = snapshot.obstacles().iter().map(ToString::to_string).collect();
        reasons.extend(standing.objection.as_ref().map(|objection| objection.reason.clone()));
        match &standing.approval {
            Some(_) if standing.is_unchanged => {}
            Some(approval) => {
                reasons.extend(folders_hiding_files(snapshot, approval));
                reasons.extend(differing_files(snapshot, Some(approval)));
            }
            // The files may be just those of a statement that does not verify.
            None if needs_signature => {}
            None => reasons.extend(differing_files(snapshot, None)),
        }
        if reasons.is_empty() {
            reasons.push("the files do not have the digest that was signed".to_owned());
        }
        let policy_fault = policy::read(snapshot).err();
        reasons.extend(policy_fault.as_ref().map(ToString::to_string));

        let remedy =
            if standing.objection.as_ref().is_some_and(|objection| objection.is_misconfigured) {
                "a person puts the host's settings right"
            } else if !snapshot.obstacles().is_empty() || policy_fault.is_some() {
                "a person puts the folder right"
            } else if needs_signature {
                "a trusted person runs `synsema tools approve --sign`"
            } else {
                "a person runs `synsema tools approve`"
            };
        Self {
            reasons: reasons.iter().map(|reason| visible(reason).into_owned()).collect(),
            remedy,
        }
    }

    /// One line for each file or limit that is at fault.
    pub fn reasons(&self) -> &[String] {
        &self.reasons
    }

    /// What would let the tools run, worded to follow "stopped until".
    pub fn remedy(&self) -> &'static str {
        self.remedy
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not approved: every tool is stopped until {}. ", self.remedy())?;
        f.write_str(&self.reasons.join("; "))
    }
}

fn folders_hiding_files(snapshot: &Snapshot, approval: &Approval) -> Vec<String> {
    let unreadable = snapshot.layout().unreadable_folders.iter();
    let hiding =
        unreadable.filter(|folder| approval.files.keys().any(|path| folder.may_hide(path)));
    hiding.map(ToString::to_string).collect()
}

/// One reason for each file that is new, changed or removed.
fn differing_files(snapshot: &Snapshot, approval: Option<&Approval>) -> Vec<String> {
    let tools = snapshot.tools();
    let mut not_yet_seen = approval.map(|approval| approval.files.clone()).unwrap_or_default();
    let mut reasons = Vec::new();
    for (path, hash) in snapshot.hashes() {
        let approved = not_yet_seen.remove(path);
        if approved == Some(hash.into()) {
            continue;
        }
        let state = if approved.is_some() { "changed" } else { "new" };
        let mut reason = format!("`{path}` is {state}");
        if let Some(reach) = describe_reach(path, &tools) {
            reason.push_str(&format!(", and {reach}"));
        }
        let bytes = snapshot.file(path).unwrap_or_default();
        if approved.is_some_and(|approved| line_ends::explain_difference(bytes, &approved)) {
            reason.push_str(&format!(" ({})", line_ends::ADVICE));
        }
        reasons.push(reason);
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
