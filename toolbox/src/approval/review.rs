//! What a person needs to know before approving, as facts. [`Review::report`] puts them in words.
//!
//! Invariant: a review is made from one snapshot, and every covered file that differs from the
//! approved one is in it. Its texts are as the sources have them, and are not escaped.

use std::collections::{BTreeMap, BTreeSet};

use synsema_compiler::manifest::Permission;

use super::baseline::Baseline;
use super::ceiling::ceiling_change;
use super::comparison::Contents;
use super::diff::{self, DiffLine};
use super::routes::{self, CallerRoutes};
use crate::folder::{POLICY_FILE, Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, HexDigest};
use crate::policy::{self, Caller, PolicyWidening, RuleWidening, RulesByTool};

/// How a toolbox differs from what was last approved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Review<'a> {
    /// The bytes under review.
    pub snapshot: &'a Snapshot,
    /// The tools that differ or are broken: those that widened, then the others, each by name.
    pub tools: Vec<ToolReview<'a>>,
    /// The callers of the policy, if that is new or changed.
    pub callers: Option<&'a [Caller]>,
    /// What the policy allows its callers that the last approval did not. [`Review::report`] also has
    /// what it allows its tools.
    pub policy_widenings: Vec<PolicyWidening>,
    /// The covered files that differ, by path.
    pub files: Vec<FileReview>,
    /// Slips that leave the policy, or a part of it, with no effect.
    pub warnings: Vec<String>,
    /// The rules for tools, if the policy is new or changed.
    pub(super) rules: RulesByTool,
    pub(super) rule_widenings: Vec<RuleWidening>,
    /// Listed whatever has changed, since an edit of a tool can open one.
    pub(super) routes: Vec<CallerRoutes>,
    /// What it is compared with, and what a signature will stand for.
    pub(super) remarks: Vec<String>,
}

/// How a tool or a file stands to the last approval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It was not there.
    New,
    /// Its bytes differ, or those of a module that it uses.
    Changed,
    /// It is gone.
    Removed,
    /// It is the same.
    Unchanged,
}

/// One tool of a [`Review`].
#[derive(Debug)]
#[non_exhaustive]
pub struct ToolReview<'a> {
    /// The name that it is called by.
    pub name: String,
    /// What became of it.
    pub change: Change,
    /// The tool, unless it was removed.
    pub tool: Option<&'a Tool>,
    /// Its grants that allow more than it could do before. A broken tool can do nothing.
    pub widened: Vec<Permission>,
    /// Its earlier grants that it no longer has in full.
    pub narrowed: Vec<Permission>,
}

/// One file of a [`Review`].
#[derive(Debug)]
#[non_exhaustive]
pub struct FileReview {
    /// Its path from the toolbox.
    pub path: String,
    /// What became of it.
    pub change: Change,
    /// The stretches that differ. There are none if only line ends or a byte order mark do.
    pub hunks: Vec<Vec<DiffLine>>,
    /// Whether it has changed and its earlier text is not at hand, so that every line is listed as new.
    pub is_shown_whole: bool,
}

impl<'a> Review<'a> {
    pub(super) fn new(contents: &'a Contents, baseline: &Baseline) -> Self {
        let Contents { snapshot, tools, policy } = contents;
        let files = compare_files(snapshot, baseline);
        let is_policy_changed = files.iter().any(|file| file.path == POLICY_FILE);
        let changed_policy = if is_policy_changed { policy.as_ref() } else { None };
        let (policy_widenings, rule_widenings) =
            policy::compare(snapshot, baseline.policy.as_ref(), policy.as_ref());

        Self {
            snapshot,
            tools: compare_tools(snapshot, tools, baseline.approval.as_ref()),
            callers: changed_policy.map(|policy| policy.callers.as_slice()),
            policy_widenings,
            files,
            warnings: policy::slips(snapshot, policy.as_ref())
                .iter()
                .map(ToString::to_string)
                .collect(),
            rules: changed_policy.map(|policy| policy.tools.clone()).unwrap_or_default(),
            rule_widenings,
            routes: routes::of_callers(snapshot, tools, policy.as_ref()),
            remarks: baseline.description.iter().cloned().collect(),
        }
    }

    /// Whether any tool or caller may do more than before.
    pub fn has_widened(&self) -> bool {
        self.tools.iter().any(|tool| !tool.widened.is_empty())
            || !self.policy_widenings.is_empty()
            || !self.rule_widenings.is_empty()
    }
}

fn compare_tools<'a>(
    snapshot: &Snapshot,
    tools: &'a [Tool],
    approval: Option<&Approval>,
) -> Vec<ToolReview<'a>> {
    let present: BTreeMap<_, _> = tools.iter().map(|tool| (tool.name(), tool)).collect();
    let mut names: BTreeSet<_> = present.keys().copied().collect();
    if let Some(approval) = approval {
        names.extend(approval.tools.keys().map(String::as_str));
    }

    let mut reviews = Vec::new();
    for name in names {
        let old = approval.and_then(|approval| approval.tools.get(name));
        let new = present.get(name).copied();
        let change = tool_change(old, new);
        let is_broken = new.is_some_and(Tool::is_broken);
        if change == Change::Unchanged && !is_broken {
            continue;
        }
        // A broken tool never runs, so it can touch nothing.
        let ceiling = if is_broken { &[] } else { new.map(Tool::ceiling).unwrap_or_default() };
        let ceiling = ceiling_change(old, ceiling, snapshot);
        reviews.push(ToolReview {
            name: name.to_owned(),
            change,
            tool: new,
            widened: ceiling.widened.into_iter().cloned().collect(),
            narrowed: ceiling.narrowed.into_iter().cloned().collect(),
        });
    }
    // The sort is stable, so each of the two groups stays in the order of its names.
    reviews.sort_by_key(|review| review.widened.is_empty());
    reviews
}

fn tool_change(old: Option<&ApprovedTool>, new: Option<&Tool>) -> Change {
    let Some(old) = old else { return Change::New };
    let Some(new) = new else { return Change::Removed };
    if old.hash == new.hash().map(HexDigest::from_hex) && old.broken == new.is_broken() {
        Change::Unchanged
    } else {
        Change::Changed
    }
}

fn compare_files(snapshot: &Snapshot, baseline: &Baseline) -> Vec<FileReview> {
    let old_hashes =
        baseline.approval.as_ref().map(|approval| approval.files.clone()).unwrap_or_default();
    let mut paths: BTreeSet<_> = snapshot.files().map(|(path, _)| path).collect();
    paths.extend(old_hashes.keys().map(String::as_str));

    let mut reviews = Vec::new();
    for path in paths {
        let new = snapshot.file(path);
        let change = match (old_hashes.get(path), new) {
            (None, _) => Change::New,
            (_, None) => Change::Removed,
            (Some(old_hash), Some(new)) if *old_hash == HexDigest::of(new) => continue,
            _ => Change::Changed,
        };
        let old = baseline.sources.get(path);
        reviews.push(FileReview {
            path: path.to_owned(),
            change,
            hunks: diff::hunks(old.map_or(&[], Vec::as_slice), new.unwrap_or_default()),
            is_shown_whole: change == Change::Changed && old.is_none(),
        });
    }
    reviews
}
