//! A plan with its diff, for a person.
//!
//! Invariant: every path that would change is in it. Its texts are as the tool wrote them, so a
//! renderer must escape them.

use std::path::Path;

use serde::Serialize;
use synsema_runtime::FileChange;

use super::{Plan, PlanError, find, shown_path};
use crate::files::revision::{Content, Difference, Revision};
use crate::review::hunks;
use crate::store::{Store, StoredPlan};
use crate::{DiffLine, Error, PlanState, Toolbox};

/// What committing or undoing a plan does.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The plan.
    #[serde(flatten)]
    pub plan: Plan,
    /// Its changes, in the order in which they are made.
    pub files: Vec<PlannedFile>,
}

/// One change of a [`Preview`].
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct PlannedFile {
    /// From the toolbox, or whole if it lies outside.
    pub path: String,
    /// What becomes of it, in a word or two.
    pub change: &'static str,
    /// The stretches that differ. For an addition to a file's end, lines count from there.
    pub hunks: Vec<Vec<DiffLine>>,
}

impl Toolbox {
    /// What a plan did, or else what it would do to the files as they are now.
    pub fn plan(&self, id: &str) -> Result<Preview, PlanError> {
        let store = Store::open(self.root())?;
        let plan = find(&store, id)?;
        if !matches!(plan.state, PlanState::Pending | PlanState::Expired) {
            return Ok(Preview::new(plan, &store.revisions(id)?, self.root()));
        }
        let changes = store.proposal(id)?.map(|it| it.changes).unwrap_or_default();
        Preview::of_changes(plan, changes, self.root())
    }
}

impl Preview {
    pub(super) fn new(plan: StoredPlan, revisions: &[Revision], toolbox: &Path) -> Self {
        let file = |Difference { path, old, new, .. }: &Difference| PlannedFile {
            path: shown_path(path, toolbox),
            change: word(old, new),
            hunks: hunks(bytes(old), bytes(new)),
        };
        let files = revisions.iter().flat_map(Revision::differences).map(file).collect();
        Self { plan: plan.into(), files }
    }

    pub(super) fn of_changes(
        plan: StoredPlan,
        changes: Vec<FileChange>,
        toolbox: &Path,
    ) -> Result<Self, PlanError> {
        let revision =
            Revision::prepare(changes).map_err(|it| Error::NotWritten(it.to_string()))?;
        Ok(Self::new(plan, &[revision], toolbox))
    }
}

fn bytes(content: &Content) -> &[u8] {
    match content {
        Content::File(bytes, _) | Content::Tail(_, bytes) => bytes,
        Content::Absent | Content::Folder(_) | Content::Link(_) => &[],
    }
}

fn word(old: &Content, new: &Content) -> &'static str {
    match (old, new) {
        (_, Content::Folder(_)) => "new folder",
        (Content::Folder(_), _) => "removed folder",
        (_, Content::Link(_)) => "restored link",
        (Content::Link(_), Content::Absent) => "removed link",
        (Content::Link(_), _) => "replaced link",
        (_, Content::Absent) => "removed",
        (Content::Absent, _) => "new",
        _ if bytes(old) == bytes(new) => "unchanged",
        (_, Content::Tail(_, added)) if added.is_empty() => "shortened",
        (_, Content::Tail(..)) => "appended",
        _ => "changed",
    }
}
