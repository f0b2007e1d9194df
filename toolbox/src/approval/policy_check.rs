//! What `synsema check` and an editor say of a toolbox's policy.

use std::path::Path;
use std::slice;

use synsema_compiler::Diagnostic;
use synsema_compiler::internal::PolicyFile;

use super::index::{EarlierPolicy, PolicyBaseline};
use super::routes::{self, CallerRoutes};
use super::wording::{describe_rule_widening, describe_widenings};
use crate::folder::{Folder, POLICY_FILE, Snapshot};
use crate::model::Environment;
use crate::policy::{self, Policy, PolicyWidening, Slip, locate};

/// How to check a policy.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct PolicyCheck<'a> {
    /// The toolbox's folder, as findings are to name it.
    pub shown_folder: &'a Path,
    /// An editor's text, in place of the file.
    pub unsaved: Option<&'a [u8]>,
    /// What the policy may not be wider than.
    pub baseline: Option<&'a PolicyBaseline>,
}

impl PolicyCheck<'_> {
    pub(crate) fn run(&self, folder: &Folder, variables: &Environment) -> Vec<Diagnostic> {
        // Most folders have no policy, and a snapshot would list all that is below them.
        if !folder.has_policy()
            && self.unsaved.is_none()
            && !self.baseline.is_some_and(PolicyBaseline::had_policy)
        {
            let misnamed = folder.misnamed_policies().into_iter().map(Slip::Misnamed);
            return misnamed.map(|slip| self.report_slip(&slip, &[])).collect();
        }

        let mut snapshot = folder.snapshot(variables);
        if let Some(text) = self.unsaved {
            snapshot.replace_file(POLICY_FILE, text);
        }
        let bytes = snapshot.file(POLICY_FILE).unwrap_or_default();
        let file = self.file(POLICY_FILE, bytes);
        if snapshot.file(POLICY_FILE).is_none()
            && let Some(obstacle) =
                snapshot.obstacles().iter().find(|obstacle| obstacle.may_hide(POLICY_FILE))
        {
            return vec![file.invalid(0..0, &obstacle.to_string())];
        }
        let tools = snapshot.tools();
        let policy = match policy::read_for_approval(&snapshot, &tools) {
            Ok(policy) => policy,
            Err(fault) => return vec![file.invalid(fault.span, &fault.cause)],
        };

        let slips = policy::slips(&snapshot, policy.as_ref());
        let mut findings: Vec<_> = slips.iter().map(|slip| self.report_slip(slip, bytes)).collect();
        for found in routes::of_callers(&snapshot, &tools, policy.as_ref()) {
            findings.extend(report_routes(&found, &file, bytes));
        }
        if let Some(baseline) = self.baseline {
            findings.extend(compare(baseline, &snapshot, policy.as_ref(), &file));
        }
        findings
    }

    fn report_slip(&self, slip: &Slip, policy: &[u8]) -> Diagnostic {
        let message = slip.to_string();
        match slip {
            Slip::Misnamed(name) => self.file(name, &[]).slip(0..0, &message),
            Slip::OddMask { caller, .. } | Slip::MaskInOtherCase { caller, .. } => self
                .file(POLICY_FILE, policy)
                .slip(locate(policy, &["callers", caller, "mask"]), &message),
            Slip::NothingPrivate { caller } | Slip::CannotBeTrusted { caller, .. } => self
                .file(POLICY_FILE, policy)
                .slip(locate(policy, &["callers", caller, "trusted"]), &message),
            Slip::OddApprover { caller, .. } => self
                .file(POLICY_FILE, policy)
                .slip(locate(policy, &["callers", caller, "approvers"]), &message),
            Slip::UngrantedHost { tool, key, .. } => {
                self.file(POLICY_FILE, policy).slip(locate(policy, &["tools", tool, key]), &message)
            }
            Slip::ReadNotAllowed { tool, .. } => self
                .file(POLICY_FILE, policy)
                .slip(locate(policy, &["tools", tool, "reads"]), &message),
        }
    }

    fn file(&self, name: &str, bytes: &[u8]) -> PolicyFile {
        PolicyFile::new(&self.shown_folder.join(name).to_string_lossy(), bytes)
    }
}

/// One note for all of a caller's routes that are not guarded.
fn report_routes(found: &CallerRoutes, file: &PolicyFile, policy: &[u8]) -> Option<Diagnostic> {
    let CallerRoutes { caller, routes, remedy } = found;
    let remedy = remedy.as_ref()?;
    let unguarded = routes.iter().filter(|route| !route.is_guarded).map(ToString::to_string);
    let message =
        format!("caller {caller} lets a model carry out {}", Vec::from_iter(unguarded).join("; "));
    Some(file.unguarded_route(locate(policy, &["callers", caller, "private"]), &message, remedy))
}

fn compare(
    baseline: &PolicyBaseline,
    snapshot: &Snapshot,
    policy: Option<&Policy>,
    file: &PolicyFile,
) -> Vec<Diagnostic> {
    let EarlierPolicy::Recorded(earlier) = baseline.policy(&snapshot.anchors()) else {
        let message = "the baseline records no callers, so the policy is compared with nothing; \
                       write it again with `synsema compile`, and keep its `toolbox.json`";
        return vec![file.slip(0..0, message)];
    };
    let bytes = snapshot.file(POLICY_FILE).unwrap_or_default();
    let (of_callers, of_rules) = policy::compare(snapshot, earlier.as_ref(), policy);

    let mut findings = Vec::new();
    for widening in &of_callers {
        let span = match widening {
            PolicyWidening::Removed => 0..0,
            PolicyWidening::Caller(name, gain) => locate(bytes, &["callers", name, gain.key()]),
        };
        findings.push(file.widened(span, &describe_widenings(slice::from_ref(widening)).concat()));
    }
    for widening in &of_rules {
        findings.push(
            file.widened(locate(bytes, &widening.place()), &describe_rule_widening(widening)),
        );
    }
    findings
}
