//! Deciding on what a worker wants to change.
//!
//! Invariant: the worker's own verdict counts for nothing. Each write and step is judged again here, then
//! logged, and only then done. Until the first is done the call has changed nothing, and can be dropped.

mod steps;
mod ways_out;

use std::path::Path;

use synsema_runtime::internal::{AnnouncedRequest, Judge};
use synsema_runtime::{FileChange, Host, Protection, Read, Reveal, Spend, Step, Variables};

pub(super) use self::steps::{Decision, StoppedStep};
use self::ways_out::Leak;
use super::admission::Admitted;
use super::flow::Flow;
use super::log::CallLog;
use super::planner::{Planner, Reached};
use super::requests::RequestJudge;
use super::{Commit, Context, reply};
use crate::model::{
    CallError, Event, FlowOutcome, Output, PlanReceipt, PlanResult, Request, StepPart,
};
use crate::policy::{Mode, Treatment};

const STALE: &str = "the plan is stale, so nothing was changed or sent";

/// The changes of one call.
pub(super) struct Changes<'a> {
    context: &'a Context<'a>,
    tool: &'a Admitted<'a>,
    commit: Option<&'a Commit<'a>>,
    /// The gate's own rules for this tool and caller, in this process.
    judge: Judge,
    requests: RequestJudge<'a>,
    planner: Planner<'a>,
    pub(super) flow: Flow<'a>,
    /// A request or a query that changes nothing, and that the worker was told to ask for as a step.
    held_read: Option<Step>,
    /// Whether this is the commit of such a step, which stands for no change.
    has_committed_read: bool,
    /// A granted spend, which goes in the ledger only once its step is taken.
    announced_spend: Option<Spend>,
    has_taken_irreversible_step: bool,
}

impl<'a> Changes<'a> {
    pub(super) fn new(
        context: &'a Context,
        request: &'a Request,
        tool: &'a Admitted,
        commit: Option<&'a Commit>,
    ) -> Result<Self, CallError> {
        // The judge needs the host's variables to find the ledgers and the caps on spending.
        let variables = context.variables.texts().map(|(name, value)| (name.into(), value.into()));
        let mut host = Host::new(context.folder.root());
        host.variables = Variables::Given(variables.collect());
        host.caller_grants = tool.caller.limits();
        host.flow_rules = tool.caller.flow_rules();
        let flow = Flow::new(context, request, tool, commit)?;
        let committed = commit.map(|commit| commit.plan.clone());
        Ok(Self {
            context,
            tool,
            commit,
            judge: Judge::new(&tool.code.program, host).map_err(CallError::failed)?,
            requests: RequestJudge::new(&tool.rules.requests),
            planner: Planner::new(context, request, tool, committed, flow.conversation().cloned()),
            flow,
            held_read: None,
            has_committed_read: false,
            announced_spend: None,
            has_taken_irreversible_step: false,
        })
    }

    pub(super) fn into_receipt(self) -> Option<PlanReceipt> {
        self.planner.into_receipt()
    }

    pub(super) fn note_read(&mut self, read: Read) {
        self.planner.note_read(read);
    }

    pub(super) fn note_reveal(&self, line: &Reveal) -> Result<(), CallError> {
        self.judge.record_reveal(line).map_err(CallError::failed)
    }

    pub(super) fn note_spend(&mut self, line: Spend) -> Result<(), CallError> {
        if line.denied_by.is_some() {
            return self.judge.record_spend(line).map_err(CallError::failed);
        }
        self.announced_spend = Some(line);
        Ok(())
    }

    /// Judges a request by the grants and by the policy's rules. A read may then be sent.
    pub(super) fn allow_request(
        &mut self,
        request: &AnnouncedRequest,
        log: &CallLog,
    ) -> Result<(), CallError> {
        let step = Step::of_request(&request.line);
        if self.judge.allows_step(&step) && self.requests.allow(request) {
            return Ok(());
        }
        // The path is left out, since it may hold a secret in any encoding.
        Err(deny_step(&step, log))
    }

    /// Makes writes that follow a step.
    pub(super) fn write_now(
        &mut self,
        changes: Vec<FileChange>,
        log: &CallLog,
    ) -> Result<(), CallError> {
        // Before a step, writes wait for the end of the call, so that a failure writes nothing.
        if !self.has_taken_irreversible_step {
            return Err(CallError::failed("the worker sent a write out of turn"));
        }
        self.judge_writes(&changes, log)?;
        if let Some(leak) = self.find_leak(None, &changes)? {
            return Err(leak.deny(log));
        }
        self.apply(changes, log)
    }

    /// Deals with the writes that are still staged when the tool gives its result.
    pub(super) fn finish(
        &mut self,
        output: Output,
        read_outside_data: bool,
        staged: Vec<FileChange>,
        log: &mut CallLog,
    ) -> Result<Output, CallError> {
        self.judge_writes(&staged, log)?;
        let leak = if self.is_as_shown() { None } else { self.find_leak(None, &staged)? };
        let treatment = self.tool.mode.file_writes();
        if leak.is_some() || (!staged.is_empty() && treatment != Treatment::Apply) {
            match &leak {
                Some(leak) => self.require_person(leak, log)?,
                None => require_pend(treatment)?,
            }
            let output = reply::to_keep(output, &log.redactor);
            let result = PlanResult { read_outside_data, ..PlanResult::done(Some(output)) };
            return self.pend(staged, Reached::End(result), leak, log);
        }
        if !self.has_taken_irreversible_step {
            self.use_up_plan(None, &staged, log)?;
        }
        self.apply(staged, log)?;
        Ok(output)
    }

    /// In a commit, compares the run with its plan. The plan then becomes committing, or else stale.
    fn use_up_plan(
        &self,
        step: Option<&[StepPart]>,
        staged: &[FileChange],
        log: &mut CallLog,
    ) -> Result<(), CallError> {
        let Some(commit) = self.commit else { return Ok(()) };
        let Some(difference) = commit.difference(step, staged, self.context.folder.root()) else {
            return Ok(log.record_commit(commit.actor)?);
        };
        let difference = log.redactor.for_reviewer().text(&difference);
        self.context.store.mark_stale(commit.plan, &difference)?;
        // The difference quotes the step, which may hold values that the log's mask has never seen.
        log.replace_error(STALE);
        Err(CallError::Refused(format!("{STALE}: {difference}; call the tool again")))
    }

    fn pend(
        &mut self,
        staged: Vec<FileChange>,
        reached: Reached,
        leak: Option<Leak>,
        log: &mut CallLog,
    ) -> Result<Output, CallError> {
        self.context.patience.check_not_cancelled()?;
        let Some(leak) = leak else { return self.planner.pend(staged, reached, Vec::new(), log) };
        let output = self.planner.pend(staged, reached, leak.reads.clone(), log)?;
        log.subject.plan = self.planner.id().cloned();
        leak.record(FlowOutcome::Held, log)?;
        Ok(output)
    }

    fn apply(&mut self, changes: Vec<FileChange>, log: &CallLog) -> Result<(), CallError> {
        if changes.is_empty() {
            return Ok(());
        }
        if self.would_have_waited(Mode::file_writes)
            && let Some(FileChange { path, .. }) = changes.first()
        {
            return Err(self.deny_after_read(
                "write",
                &path.to_string_lossy(),
                spell_write(path),
                log,
            ));
        }
        self.planner.apply(changes, None, log)
    }

    fn judge_writes(&self, changes: &[FileChange], log: &CallLog) -> Result<(), CallError> {
        for FileChange { path, .. } in changes {
            let is_protected = self.tool.protected.protection(path) != Protection::Open;
            if is_protected || !self.judge.allows_write(path) {
                return Err(deny(spell_write(path), log));
            }
        }
        Ok(())
    }
}

/// The grants are asked before the mode is, so nobody is offered what they do not allow.
fn require_pend(treatment: Treatment) -> Result<(), CallError> {
    if treatment == Treatment::Pend {
        return Ok(());
    }
    Err(CallError::refused("the caller's mode is `strict`, so nothing was changed"))
}

fn deny_step(step: &Step, log: &CallLog) -> CallError {
    deny(spell_step(step), log)
}

fn spell_step(step: &Step) -> String {
    format!("{}({:?})", step.capability().name(), step.target())
}

fn spell_write(path: &Path) -> String {
    format!("file_write({path:?})")
}

/// Logs a denial, and gives the error that ends the call.
fn deny(capability: String, log: &CallLog) -> CallError {
    let denial = CallError::Failed(format!("Capability not granted: {capability}"));
    match log.record(Event::Denial { capability }) {
        Ok(()) => denial,
        Err(fault) => fault.into(),
    }
}
