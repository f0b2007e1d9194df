//! What a person needs to know before approving, as data.
//!
//! Invariant: a review is made from one snapshot, and every covered file that differs from the
//! approved one is in it. Its texts are as the sources have them, so a renderer must escape them.

mod diff;

use std::collections::{BTreeMap, BTreeSet};

pub use diff::DiffLine;
pub(crate) use diff::hunks;
use synsema_compiler::manifest::Permission;

use crate::approval::ceiling_change;
use crate::policy::{self, POLICY_FILE};
use crate::store::{Approval, Sources};
use crate::{Caller, Candidate, Error, PolicyWidening, Snapshot, Tool};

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
    /// What the policy allows that the last approval did not.
    pub policy_widenings: Vec<PolicyWidening>,
    /// The covered files that differ, by path.
    pub files: Vec<FileReview>,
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

impl Candidate {
    /// What approving it would change.
    pub fn review(&self) -> Result<Review<'_>, Error> {
        let Self { snapshot, tools, callers, previous, store, .. } = self;
        let (callers, approved) = (callers.as_deref(), store.approved_sources()?);
        let files = compare_files(snapshot, &approved);
        let policy_widenings = match (approved.get(POLICY_FILE), previous) {
            (Some(old), _) => policy::widenings(old, callers, &snapshot.anchors()),
            // Before the first approval, nobody could call anything.
            (None, None) if callers.is_some() => {
                policy::widenings(b"", callers, &snapshot.anchors())
            }
            // With no policy every call had every right, so a first one can only narrow.
            (None, _) => Vec::new(),
        };
        Ok(Review {
            snapshot,
            tools: compare_tools(snapshot, tools, previous.as_ref()),
            callers: callers.filter(|_| files.iter().any(|file| file.path == POLICY_FILE)),
            policy_widenings,
            files,
        })
    }
}

fn compare_tools<'a>(
    snapshot: &Snapshot,
    tools: &'a [Tool],
    approval: Option<&Approval>,
) -> Vec<ToolReview<'a>> {
    let present = BTreeMap::from_iter(tools.iter().map(|tool| (tool.name(), tool)));
    let approved_names = approval.into_iter().flat_map(|it| it.tools.keys().map(String::as_str));
    let names = BTreeSet::from_iter(present.keys().copied().chain(approved_names));
    let compare = |name: &str| {
        let (old, new) = (approval.and_then(|it| it.tools.get(name)), present.get(name).copied());
        let hash = new.and_then(Tool::hash);
        let change = match (old, new) {
            (None, _) => Change::New,
            (_, None) => Change::Removed,
            (Some(old), Some(new))
                if old.hash.as_deref() == hash && old.broken == new.is_broken() =>
            {
                Change::Unchanged
            }
            _ => Change::Changed,
        };

        let after = new.filter(|new| !new.is_broken()).map_or(&[][..], Tool::ceiling);
        let ceiling = ceiling_change(old, after, snapshot);
        (change != Change::Unchanged || new.is_some_and(Tool::is_broken)).then(|| ToolReview {
            name: name.to_owned(),
            change,
            tool: new,
            widened: ceiling.widened.into_iter().cloned().collect(),
            narrowed: ceiling.narrowed.into_iter().cloned().collect(),
        })
    };
    let mut reviews = Vec::from_iter(names.into_iter().filter_map(compare));
    reviews.sort_by_key(|review| review.widened.is_empty());
    reviews
}

fn compare_files(snapshot: &Snapshot, approved: &Sources) -> Vec<FileReview> {
    let present = BTreeMap::from_iter(snapshot.files());
    let paths = present.keys().copied().chain(approved.keys().map(String::as_str));
    let compare = |path: &str| {
        let (old, new) = (approved.get(path).map(Vec::as_slice), present.get(path).copied());
        let change = match (old, new) {
            (None, _) => Change::New,
            (_, None) => Change::Removed,
            _ if old == new => return None,
            _ => Change::Changed,
        };
        let hunks = diff::hunks(old.unwrap_or_default(), new.unwrap_or_default());
        Some(FileReview { path: path.to_owned(), change, hunks })
    };
    BTreeSet::from_iter(paths).into_iter().filter_map(compare).collect()
}
