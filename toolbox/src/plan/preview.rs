//! A plan with its diff, as facts. [`Preview::report`] puts them in words.
//!
//! Invariant: every path that would change is in it. Its texts are as the tool wrote them, and are
//! not escaped.

use serde::Serialize;

use super::standing::find_as_it_stands;
use crate::approval::{DiffLine, hunks};
use crate::call::Context;
use crate::files::revision;
use crate::model::{
    Content, Difference, Error, Plan, PlanError, PlanId, PlanState, Revision, StepPart, StoredPlan,
    shown_path,
};

/// What committing or undoing a plan does.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The plan.
    #[serde(flatten)]
    pub plan: Plan,
    /// Its changes, in the order in which they are made.
    pub files: Vec<PlannedFile>,
    /// Its step in full, if it has one.
    pub step_parts: Vec<StepPart>,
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
    #[serde(skip)]
    pub(super) kind: ChangeKind,
}

/// What a plan did, or else what it would do to the files as they are now.
pub(crate) fn show(context: &Context, id: &PlanId) -> Result<Preview, PlanError> {
    use PlanState::{Expired, Pending, Rejected, Stale};
    let plan = find_as_it_stands(context, id)?;
    if matches!(plan.state, Pending | Expired | Stale | Rejected) {
        return Preview::of_proposal(context, plan);
    }
    let mut preview = Preview::new(context, plan, &context.store.revisions(id)?)?;
    if let Some(proposal) = context.store.proposal(id)? {
        preview.step_parts = proposal.step;
    }
    Ok(preview)
}

impl Preview {
    pub(super) fn new(
        context: &Context,
        plan: StoredPlan,
        revisions: &[Revision],
    ) -> Result<Self, PlanError> {
        let mut files = Vec::new();
        for difference in revisions.iter().flat_map(|revision| &revision.differences) {
            files.push(PlannedFile::new(context, difference)?);
        }
        Ok(Self { plan: plan.into(), files, step_parts: Vec::new() })
    }

    /// What a plan that has not been committed would do.
    pub(super) fn of_proposal(context: &Context, plan: StoredPlan) -> Result<Self, PlanError> {
        let proposal = context.store.proposal(&plan.id)?.ok_or(PlanError::State(plan.state))?;
        let revision = revision::prepare_to_show(proposal.changes)
            .map_err(|cause| Error::NotWritten(cause.to_string()))?;
        Ok(Self { step_parts: proposal.step, ..Self::new(context, plan, &[revision])? })
    }
}

impl PlannedFile {
    fn new(context: &Context, Difference { path, old, new }: &Difference) -> Result<Self, Error> {
        let unreadable = Error::cannot("show", path);
        let old_bytes = revision::load(old.bytes(), &*context.store).map_err(&unreadable)?;
        let new_bytes = revision::load(new.bytes(), &*context.store).map_err(&unreadable)?;
        let kind = ChangeKind::between(old, new, old_bytes == new_bytes);
        Ok(Self {
            path: shown_path(path, context.folder.root()),
            change: kind.name(),
            hunks: hunks(&old_bytes, &new_bytes),
            kind,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChangeKind {
    NewFolder,
    RemovedFolder,
    RestoredLink,
    RemovedLink,
    ReplacedLink,
    Removed,
    New,
    Unchanged,
    Shortened,
    Appended,
    Changed,
}

impl ChangeKind {
    fn between(old: &Content, new: &Content, has_same_bytes: bool) -> Self {
        match (old, new) {
            (_, Content::Folder(_)) => Self::NewFolder,
            (Content::Folder(_), _) => Self::RemovedFolder,
            (_, Content::Link(_)) => Self::RestoredLink,
            (Content::Link(_), Content::Absent) => Self::RemovedLink,
            (Content::Link(_), _) => Self::ReplacedLink,
            (_, Content::Absent) => Self::Removed,
            (Content::Absent, _) => Self::New,
            _ if has_same_bytes => Self::Unchanged,
            (_, Content::Tail(_, added)) if added.size() == 0 => Self::Shortened,
            (_, Content::Tail(..)) => Self::Appended,
            _ => Self::Changed,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::NewFolder => "new folder",
            Self::RemovedFolder => "removed folder",
            Self::RestoredLink => "restored link",
            Self::RemovedLink => "removed link",
            Self::ReplacedLink => "replaced link",
            Self::Removed => "removed",
            Self::New => "new",
            Self::Unchanged => "unchanged",
            Self::Shortened => "shortened",
            Self::Appended => "appended",
            Self::Changed => "changed",
        }
    }
}
