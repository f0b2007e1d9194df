//! Keeping a call's changes as a plan, whether they are made now or wait for a person.
//!
//! Invariant: it is handed only changes that have been judged, and a call has at most one plan.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use synsema_bytecode::capability::Capability;
use synsema_compiler::manifest::Effect;
use synsema_runtime::internal::SPEND_CEILING_VARIABLE;
use synsema_runtime::{FileChange, Read, Step};

use super::admission::Admitted;
use super::{Call, CallError, Output, PlanReceipt, arguments};
use crate::plan::{Basis, Proposal, shown_path};
use crate::policy::Treatment;
use crate::store::{Heading, Lock, Store, Subject};
use crate::{PlannedCall, PlannedStep};

pub(super) struct Planner<'a> {
    call: &'a Call,
    tool: &'a Admitted,
    store: &'a Store,
    subject: &'a Subject,
    basis: RefCell<Basis>,
    outline: Cell<String>,
    /// Given from the start if the call is a plan's commit.
    id: RefCell<Option<String>>,
    written: RefCell<BTreeSet<String>>,
    is_pending: Cell<bool>,
}

/// Whether a call may have to wait. Only then is it worth hashing what it reads.
pub(super) fn may_pend(tool: &Admitted) -> bool {
    use Capability::{Db, Exec, File, FileWrite, Net, Spend};
    tool.manifest.ceiling.iter().any(|line| match line.cap {
        File | FileWrite => tool.mode.file_writes() == Treatment::Pend,
        Net | Db | Exec | Spend => tool.mode.irreversible_steps() == Treatment::Pend,
        _ => false,
    })
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        call: &'a Call,
        tool: &'a Admitted,
        store: &'a Store,
        subject: &'a Subject,
    ) -> Self {
        let (basis, outline, written, is_pending) = Default::default();
        let id = subject.plan.clone().into();
        Self { call, tool, store, subject, basis, outline, id, written, is_pending }
    }

    pub(super) fn note_read(&self, read: Read) {
        self.basis.borrow_mut().add(read);
    }

    pub(super) fn note_outline(&self, outline: String) {
        self.outline.set(outline);
    }

    /// Makes writes, so that they can be undone.
    pub(super) fn apply(&self, lock: &Lock, changes: Vec<FileChange>) -> Result<(), CallError> {
        let paths = self.paths(&changes);
        let known = self.id.borrow().clone();
        let id = known.map_or_else(|| self.add_plan(&paths, None, None), Ok)?;
        self.keep_secrets(&id, &changes)?;
        let subject = Subject { plan: Some(id), ..self.subject.clone() };
        self.store.apply(lock, &subject, changes).map_err(CallError::failed)?;
        self.written.borrow_mut().extend(paths);
        Ok(())
    }

    /// Keeps writes, and the step that follows them, for a person. Gives the text for the caller.
    pub(super) fn pend(
        &self,
        changes: Vec<FileChange>,
        step: Option<&Step>,
    ) -> Result<Output, CallError> {
        let (paths, mut basis) = (self.paths(&changes), self.basis.take());
        basis.add_targets(&changes);
        let Call { arguments, ctx, caller, withheld_variable, .. } = self.call.clone();
        let digest = self.tool.digest.clone();
        let spending_caps = self.tool.variables.get(SPEND_CEILING_VARIABLE).cloned();
        let proposal = Proposal {
            digest,
            basis,
            changes,
            arguments,
            ctx,
            caller,
            withheld_variable,
            spending_caps,
        };
        let id = self.add_plan(&paths, step.map(|it| self.describe(it)), Some(&proposal))?;
        self.keep_secrets(&id, &proposal.changes)?;

        let mut text =
            format!("Nothing has happened yet: plan {id} waits for a person to commit it.");
        if step.is_some() {
            text.push_str("\nIt would take a step that cannot be undone.");
        }
        text.extend(paths.iter().map(|path| format!("\nIt would change {path}")));
        self.written.replace(paths);
        self.is_pending.set(true);
        Ok(Output::Text(text))
    }

    /// What the caller learns, if there is a plan.
    pub(super) fn receipt(&self) -> Option<PlanReceipt> {
        let (paths, is_pending) = (Vec::from_iter(self.written.take()), self.is_pending.get());
        let is_listed = is_pending || !paths.is_empty() || self.subject.plan.is_some();
        Some(PlanReceipt { id: self.id.take().filter(|_| is_listed)?, paths, is_pending })
    }

    fn add_plan(
        &self,
        paths: &BTreeSet<String>,
        step: Option<PlannedStep>,
        proposal: Option<&Proposal>,
    ) -> Result<String, CallError> {
        let id = format!("{:012x}", getrandom::u64().map_err(CallError::failed)? >> 16);
        let secrets = self.subject.secrets.without_masked();
        let shown =
            |json| arguments::object("a call's JSON", json).map(|it| secrets.conceal_in(it.into()));
        let (arguments, ctx) = (shown(&self.call.arguments)?, shown(&self.call.ctx)?);
        let heading = Heading {
            subject: Subject { plan: Some(id.clone()), ..self.subject.clone() },
            call: PlannedCall { arguments, ctx, step },
            paths: paths.iter().cloned().collect(),
        };
        self.store.add_plan(&id, &heading, proposal).map_err(CallError::failed)?;
        self.id.replace(Some(id.clone()));
        Ok(id)
    }

    /// A commit or an undo logs paths too, and knows no secret by then.
    fn keep_secrets(&self, id: &str, changes: &[FileChange]) -> Result<(), CallError> {
        let names = changes.iter().flat_map(|change| change.path.ancestors());
        let telling: BTreeSet<_> = (names.map(|path| path.to_string_lossy().into_owned()))
            .filter(|path| self.subject.secrets.conceal(path) != *path)
            .collect();
        self.store.add_telling_paths(id, &telling).map_err(CallError::failed)
    }

    fn paths(&self, changes: &[FileChange]) -> BTreeSet<String> {
        let shown = changes.iter().map(|change| shown_path(&change.path, &self.tool.root));
        shown.map(|path| self.subject.secrets.conceal(&path)).collect()
    }

    fn describe(&self, step: &Step) -> PlannedStep {
        let place = |Effect { builtin, scope, file, line, .. }: &Effect| {
            let scope = scope.as_deref().unwrap_or("whatever its grants allow");
            format!("{builtin}: {scope} ({file}:{line})")
        };
        let changing = self.tool.manifest.effects.iter().filter(|effect| effect.changes);
        let secrets = self.subject.secrets.without_masked();
        PlannedStep {
            summary: secrets.conceal(&format!("{} {}", step.action(), step.target())),
            outline: secrets.conceal(&self.outline.take()),
            possible_changes: changing.map(place).collect(),
        }
    }
}
