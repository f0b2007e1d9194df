//! Keeping a call's changes as a plan, whether they are made now or wait for a person.
//!
//! Invariant: it is handed only changes that have been judged, and a call has at most one plan.

use std::collections::BTreeSet;
use std::mem;

use synsema_compiler::manifest::Effect;
use synsema_runtime::internal::SPEND_CEILING_VARIABLE;
use synsema_runtime::{FileChange, Read, Step};

use super::admission::Admitted;
use super::log::CallLog;
use super::{Context, arguments, step, twin};
use crate::files::{Writer, read_set};
use crate::model::{
    CallError, Conversation, Event, Output, PlanHeading, PlanId, PlanReceipt, PlanResult,
    PlannedCall, PlannedStep, PrivateRead, Proposal, ReadSet, Replay, Request, StepPart, Subject,
    shown_path,
};
use crate::policy::CommitRule;
use crate::redact::Redactor;

/// A step that waits for a person.
pub(super) struct HeldStep {
    pub(super) step: Step,
    pub(super) parts: Vec<StepPart>,
    pub(super) replay: Replay,
    /// See [`Proposal::free_ways_out`].
    pub(super) free_ways_out: u64,
}

/// How far the run behind a pending plan got.
pub(super) enum Reached {
    /// Its end, with this result.
    End(PlanResult),
    Step(HeldStep),
}

pub(super) struct Planner<'a> {
    context: &'a Context<'a>,
    request: &'a Request,
    tool: &'a Admitted<'a>,
    conversation: Option<Conversation>,
    read_set: ReadSet,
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
        conversation: Option<Conversation>,
    ) -> Self {
        Self {
            context,
            request,
            tool,
            conversation,
            read_set: ReadSet::new(),
            is_commit: committed.is_some(),
            id: committed,
            is_pending: false,
            paths: BTreeSet::new(),
        }
    }

    pub(super) fn id(&self) -> Option<&PlanId> {
        self.id.as_ref()
    }

    pub(super) fn note_read(&mut self, read: Read) {
        // Opening the store's file here, to hash it, would drop this process's locks on it.
        if !self.context.private_paths.iter().any(|private| read_set::leads_into(&read, private)) {
            read_set::add(&mut self.read_set, read, self.context.folder.root());
        }
    }

    /// Makes writes, so that they can be undone. `step` is the entry of a step that follows them.
    pub(super) fn apply(
        &mut self,
        changes: Vec<FileChange>,
        step: Option<Event>,
        log: &CallLog,
    ) -> Result<(), CallError> {
        // A write with no turn is an error here too, never a silent success.
        let Some(ticket) = &self.tool.turn.ticket else {
            return Err(CallError::failed("the call has no turn, so it cannot write"));
        };
        let paths = self.shown_paths(&changes, &log.redactor);
        let id = match self.id.clone() {
            Some(id) => id,
            None => self.add_draft(&paths, log)?,
        };
        self.note_paths_containing_secrets(&id, &changes, &log.redactor)?;

        let subject = &Subject { plan: Some(id), ..log.subject.clone() };
        let writer =
            Writer { _ticket: ticket, subject, redactor: &log.redactor, decision: None, step };
        self.context.journal.apply(writer, changes)?;
        self.paths.extend(paths);
        Ok(())
    }

    /// Keeps writes, and the step that follows them, for a person. Gives the text for the caller.
    /// There are `private_reads` if the plan is a way out for them.
    pub(super) fn pend(
        &mut self,
        changes: Vec<FileChange>,
        reached: Reached,
        private_reads: Vec<PrivateRead>,
        log: &CallLog,
    ) -> Result<Output, CallError> {
        let (step, result) = match reached {
            Reached::End(result) => (None, Some(result)),
            Reached::Step(step) => (Some(step), None),
        };
        let paths = self.shown_paths(&changes, &log.redactor);
        let has_step = step.is_some();
        let is_way_out = !private_reads.is_empty();
        // A person allows only the way out that is shown, even for a tool that commits afresh.
        let is_exact = is_way_out || self.tool.rules.commit == CommitRule::Exact;
        let planned_step =
            step.as_ref().map(|held| self.describe(held, is_exact, &log.redactor.for_reviewer()));
        let proposal = self.proposal(changes, step, is_exact);
        let twin =
            twin::of(self.request, &self.tool.caller.name, &self.tool.terms, &proposal, is_way_out);
        let (id, heading) = self.heading(&paths, planned_step, log)?;
        let call = PlannedCall { private_reads, ..heading.call };
        let heading = PlanHeading { call, result, ..heading };
        let id = self.context.store.propose(&id, &heading, &proposal, &twin)?;
        self.note_paths_containing_secrets(&id, &proposal.changes, &log.redactor)?;

        let mut text =
            format!("Nothing has happened yet: plan {id} waits for a person to commit it.");
        if is_way_out {
            text.push_str("\nThis conversation has read private data, which it could carry out.");
        } else if has_step {
            text.push_str("\nIt would take a step that cannot be undone.");
        }
        for path in &paths {
            text.push_str(&format!("\nIt would change {path}"));
        }
        self.id = Some(id);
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

    fn proposal(
        &mut self,
        changes: Vec<FileChange>,
        step: Option<HeldStep>,
        is_exact: bool,
    ) -> Proposal {
        let mut proposal = Proposal {
            digest: self.tool.digest.clone(),
            read_set: ReadSet::new(),
            changes,
            step: Vec::new(),
            replay: None,
            free_ways_out: 0,
            arguments: self.request.arguments.clone(),
            ctx: self.request.ctx.clone(),
            caller: self.request.caller.clone(),
            withheld_variables: self.tool.withheld_variables.clone(),
            spending_caps: self.tool.variables.get(SPEND_CEILING_VARIABLE).cloned(),
        };
        if let Some(held) = step {
            proposal.step = held.parts;
            proposal.free_ways_out = held.free_ways_out;
            if is_exact {
                proposal.replay = Some(held.replay);
            }
        } else {
            // The tool does not run again, so nothing that it read may change.
            proposal.read_set = mem::take(&mut self.read_set);
            read_set::add_targets(
                &mut proposal.read_set,
                &proposal.changes,
                self.context.folder.root(),
            );
        }
        proposal
    }

    fn add_draft(&mut self, paths: &BTreeSet<String>, log: &CallLog) -> Result<PlanId, CallError> {
        let (id, heading) = self.heading(paths, None, log)?;
        self.context.store.add_draft(&id, &heading)?;
        self.id = Some(id.clone());
        Ok(id)
    }

    /// A new id, and the heading of a plan with it.
    fn heading(
        &self,
        paths: &BTreeSet<String>,
        step: Option<PlannedStep>,
        log: &CallLog,
    ) -> Result<(PlanId, PlanHeading), CallError> {
        let id = PlanId::from_random(getrandom::u64().map_err(CallError::failed)?);
        let redactor = log.redactor.for_reviewer();
        let ctx = arguments::parse_object("ctx", &self.request.ctx)?;
        let heading = PlanHeading {
            subject: Subject { plan: Some(id.clone()), ..log.subject.clone() },
            thread: ctx.get("thread").map(|thread| log.redactor.json(thread.clone())),
            call: PlannedCall {
                arguments: redactor.json(self.tool.arguments.clone()),
                ctx: redactor.json(ctx.into()),
                step,
                private_reads: Vec::new(),
            },
            conversation: self.conversation.clone(),
            paths: paths.iter().cloned().collect(),
            terms: Some(self.tool.terms.clone()),
            result: None,
        };
        Ok((id, heading))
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
        self.context.store.add_paths_containing_secrets(id, &paths).map_err(CallError::from)
    }

    fn shown_paths(&self, changes: &[FileChange], redactor: &Redactor) -> BTreeSet<String> {
        let toolbox = self.context.folder.root();
        changes.iter().map(|change| redactor.text(&shown_path(&change.path, toolbox))).collect()
    }

    fn describe(
        &self,
        HeldStep { step, parts, .. }: &HeldStep,
        is_exact: bool,
        redactor: &Redactor,
    ) -> PlannedStep {
        let changing = self.tool.manifest.effects.iter().filter(|effect| effect.changes);
        PlannedStep {
            summary: redactor.text(&format!("{} {}", step.action(), step.target())),
            outline: step::outline(parts),
            possible_changes: changing.map(describe_effect).collect(),
            is_exact,
        }
    }
}

fn describe_effect(effect: &Effect) -> String {
    let Effect { builtin, scope, file, line, .. } = effect;
    let scope = scope.as_deref().unwrap_or("whatever its grants allow");
    format!("{builtin}: {scope} ({file}:{line})")
}
