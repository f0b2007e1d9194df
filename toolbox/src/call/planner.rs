//! Keeping a call's changes as a plan, whether they are made now or wait for a person.
//!
//! Invariant: it is handed only changes that have been judged, and a call has at most one plan.

use std::collections::BTreeSet;
use std::mem;

use synsema_bytecode::capability::Capability;
use synsema_compiler::manifest::Effect;
use synsema_runtime::internal::SPEND_CEILING_VARIABLE;
use synsema_runtime::{FileChange, Read, Step};

use super::admission::Admitted;
use super::log::CallLog;
use super::{Context, arguments};
use crate::files::{Lock, read_set};
use crate::model::{
    CallError, Event, Output, PlanHeading, PlanId, PlanReceipt, PlannedCall, PlannedStep, Proposal,
    ReadSet, Request, Subject, shown_path,
};
use crate::policy::Treatment;
use crate::redact::Redactor;

/// Whether a call may have to wait for a person. Only then is it worth hashing what it reads.
pub(super) fn may_pend(tool: &Admitted) -> bool {
    use Capability::{Db, Exec, File, FileWrite, Net, Spend};
    tool.manifest.ceiling.iter().any(|line| match line.cap {
        File | FileWrite => tool.mode.file_writes() == Treatment::Pend,
        Net | Db | Exec | Spend => tool.mode.irreversible_steps() == Treatment::Pend,
        _ => false,
    })
}

pub(super) struct Planner<'a> {
    context: &'a Context<'a>,
    request: &'a Request,
    tool: &'a Admitted,
    read_set: ReadSet,
    /// The worker's words for the step that it is about to ask for.
    outline: String,
    id: Option<PlanId>,
    /// Whether the call is the commit of a plan that was there before it.
    is_commit: bool,
    is_pending: bool,
    /// The paths that are written or would be, as the caller is shown them.
    paths: BTreeSet<String>,
}

impl<'a> Planner<'a> {
    /// `committed` is the plan whose commit this call is, if it is one.
    pub(super) fn new(
        context: &'a Context,
        request: &'a Request,
        tool: &'a Admitted,
        committed: Option<PlanId>,
    ) -> Self {
        Self {
            context,
            request,
            tool,
            read_set: ReadSet::new(),
            outline: String::new(),
            is_commit: committed.is_some(),
            id: committed,
            is_pending: false,
            paths: BTreeSet::new(),
        }
    }

    pub(super) fn note_read(&mut self, read: Read) {
        // Opening the store's file here, to hash it, would drop this process's locks on it.
        if !read_set::leads_into(&read, &self.context.state_folder) {
            read_set::add(&mut self.read_set, read);
        }
    }

    pub(super) fn note_outline(&mut self, outline: String) {
        self.outline = outline;
    }

    /// Makes writes, so that they can be undone. `step` is the entry of a step that follows them.
    pub(super) fn apply(
        &mut self,
        lock: &Lock,
        changes: Vec<FileChange>,
        step: Option<Event>,
        log: &CallLog,
    ) -> Result<(), CallError> {
        let paths = self.shown_paths(&changes, &log.redactor);
        let id = match self.id.clone() {
            Some(id) => id,
            None => self.add_plan(&paths, None, None, log)?,
        };
        self.note_paths_containing_secrets(&id, &changes, &log.redactor)?;

        let subject = Subject { plan: Some(id), ..log.subject.clone() };
        let journal = &self.context.journal;
        journal.apply(lock, &subject, &log.redactor, changes, step).map_err(CallError::failed)?;
        self.paths.extend(paths);
        Ok(())
    }

    /// Keeps writes, and the step that follows them, for a person. Gives the text for the caller.
    pub(super) fn pend(
        &mut self,
        changes: Vec<FileChange>,
        step: Option<&Step>,
        log: &CallLog,
    ) -> Result<Output, CallError> {
        let paths = self.shown_paths(&changes, &log.redactor);
        let planned_step = step.map(|step| self.describe(step, &log.redactor.for_reviewer()));
        let proposal = self.proposal(changes);
        let id = self.add_plan(&paths, planned_step, Some(&proposal), log)?;
        self.note_paths_containing_secrets(&id, &proposal.changes, &log.redactor)?;

        let mut text =
            format!("Nothing has happened yet: plan {id} waits for a person to commit it.");
        if step.is_some() {
            text.push_str("\nIt would take a step that cannot be undone.");
        }
        for path in &paths {
            text.push_str(&format!("\nIt would change {path}"));
        }
        self.paths = paths;
        self.is_pending = true;
        Ok(Output::Text(text))
    }

    /// What the caller learns of the call's plan, if it has one.
    pub(super) fn into_receipt(self) -> Option<PlanReceipt> {
        // A plan whose first writes failed is still a draft, which nobody can look up.
        if self.paths.is_empty() && !self.is_pending && !self.is_commit {
            return None;
        }
        Some(PlanReceipt {
            id: self.id?.to_string(),
            paths: self.paths.into_iter().collect(),
            is_pending: self.is_pending,
        })
    }

    fn proposal(&mut self, changes: Vec<FileChange>) -> Proposal {
        let mut read_set = mem::take(&mut self.read_set);
        read_set::add_targets(&mut read_set, &changes);
        Proposal {
            digest: self.tool.digest.clone(),
            read_set,
            changes,
            arguments: self.request.arguments.clone(),
            ctx: self.request.ctx.clone(),
            caller: self.request.caller.clone(),
            withheld_variable: self.request.withheld_variable.clone(),
            spending_caps: self.tool.variables.get(SPEND_CEILING_VARIABLE).cloned(),
        }
    }

    fn add_plan(
        &mut self,
        paths: &BTreeSet<String>,
        step: Option<PlannedStep>,
        proposal: Option<&Proposal>,
        log: &CallLog,
    ) -> Result<PlanId, CallError> {
        let id = PlanId::from_random(getrandom::u64().map_err(CallError::failed)?);
        let redactor = log.redactor.for_reviewer();
        let ctx = arguments::parse_object("ctx", &self.request.ctx)?;
        let heading = PlanHeading {
            subject: Subject { plan: Some(id.clone()), ..log.subject.clone() },
            call: PlannedCall {
                arguments: redactor.json(self.tool.arguments.clone()),
                ctx: redactor.json(ctx.into()),
                step,
            },
            paths: paths.iter().cloned().collect(),
        };
        self.context.store.add_plan(&id, &heading, proposal).map_err(CallError::failed)?;
        self.id = Some(id.clone());
        Ok(id)
    }

    /// Folders count too, since an undo logs each one that it removes.
    fn note_paths_containing_secrets(
        &self,
        id: &PlanId,
        changes: &[FileChange],
        redactor: &Redactor,
    ) -> Result<(), CallError> {
        let mut paths = BTreeSet::new();
        for path in changes.iter().flat_map(|change| change.path.ancestors()) {
            let path = path.to_string_lossy();
            if redactor.text(&path) != path {
                paths.insert(path.into_owned());
            }
        }
        if paths.is_empty() {
            return Ok(());
        }
        self.context.store.add_paths_containing_secrets(id, &paths).map_err(CallError::failed)
    }

    fn shown_paths(&self, changes: &[FileChange], redactor: &Redactor) -> BTreeSet<String> {
        let toolbox = self.context.folder.root();
        changes.iter().map(|change| redactor.text(&shown_path(&change.path, toolbox))).collect()
    }

    fn describe(&self, step: &Step, redactor: &Redactor) -> PlannedStep {
        let changing = self.tool.manifest.effects.iter().filter(|effect| effect.changes);
        PlannedStep {
            summary: redactor.text(&format!("{} {}", step.action(), step.target())),
            outline: redactor.text(&self.outline),
            possible_changes: changing.map(describe_effect).collect(),
        }
    }
}

fn describe_effect(effect: &Effect) -> String {
    let Effect { builtin, scope, file, line, .. } = effect;
    let scope = scope.as_deref().unwrap_or("whatever its grants allow");
    format!("{builtin}: {scope} ({file}:{line})")
}
