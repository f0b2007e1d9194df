//! What a person needs to know before approving, as facts. [`Review::report`] puts them in words.
//!
//! Invariant: a review is made from one snapshot, and every covered file that differs from the
//! approved one is in it. Its texts are as the sources have them, and are not escaped.

use std::collections::{BTreeMap, BTreeSet};

use synsema_compiler::manifest::Permission;

use super::ceiling::ceiling_change;
use super::diff::{self, DiffLine};
use crate::folder::{POLICY_FILE, Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, HexDigest, Sources};
use crate::policy::{self, Caller, Policy, PolicyWidening, RuleWidening, RulesByTool};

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
    /// The rules for tools, if the policy is new or changed.
    pub(super) rules: RulesByTool,
    pub(super) rule_widenings: Vec<RuleWidening>,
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
}

impl<'a> Review<'a> {
    /// Compares a snapshot, with its tools and policy, with an approval and its sources.
    pub(super) fn new(
        snapshot: &'a Snapshot,
        tools: &'a [Tool],
        policy: Option<&'a Policy>,
        approval: Option<&Approval>,
        approved_sources: &Sources,
    ) -> Self {
        let files = compare_files(snapshot, approved_sources);
        let is_policy_changed = files.iter().any(|file| file.path == POLICY_FILE);
        let callers = policy.map(|policy| policy.callers.as_slice());
        let approved = approved_sources.get(POLICY_FILE);
        // With no policy every call had every right, so a first one can only narrow its callers.
        // Before the first approval, though, nobody could call anything.
        let has_earlier_callers = approved.is_some() || (approval.is_none() && policy.is_some());
        let old = policy::read_approved(approved.map_or(&[], Vec::as_slice), &snapshot.anchors());
        let rules = policy.map(|policy| policy.tools.clone()).unwrap_or_default();
        Self {
            snapshot,
            tools: compare_tools(snapshot, tools, approval),
            callers: if is_policy_changed { callers } else { None },
            policy_widenings: if has_earlier_callers {
                policy::widenings(&old.callers, callers)
            } else {
                Vec::new()
            },
            files,
            rule_widenings: policy::rule_widenings(&old.tools, &rules),
            rules: if is_policy_changed { rules } else { RulesByTool::new() },
        }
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

fn compare_files(snapshot: &Snapshot, approved: &Sources) -> Vec<FileReview> {
    let mut paths: BTreeSet<_> = snapshot.files().map(|(path, _)| path).collect();
    paths.extend(approved.keys().map(String::as_str));

    let mut reviews = Vec::new();
    for path in paths {
        let old = approved.get(path).map(Vec::as_slice);
        let new = snapshot.file(path);
        let change = match (old, new) {
            (None, _) => Change::New,
            (_, None) => Change::Removed,
            _ if old == new => continue,
            _ => Change::Changed,
        };
        let hunks = diff::hunks(old.unwrap_or_default(), new.unwrap_or_default());
        reviews.push(FileReview { path: path.to_owned(), change, hunks });
    }
    reviews
}
