//! Answering a worker.
//!
//! Invariant: the worker's own verdict counts for nothing. What it asks for is judged again here,
//! then logged, and only then done. Any fault on the way ends the call.

use std::time::Duration;

use serde::de::IgnoredAny;
use synsema_runtime::internal::{Judge, Verdict};
use synsema_runtime::{FileChange, Host, Protection, Spend, Step, Variables};

use super::admission::Admitted;
use super::log::CallLog;
use super::planner::{self, Planner};
use super::{Context, reply};
use crate::model::{Answer, CallError, ChangeAction, Event, Output, Request};
use crate::policy::Treatment;
use crate::worker::{Job, Message, Worker};

/// How long a worker may run. The wait for the lock does not count.
pub const TIME_BUDGET: Duration = Duration::from_secs(60);

/// How much a worker may allocate.
pub const MEMORY_BUDGET_BYTES: usize = 256 << 20;

/// Runs a call that has been logged, and makes its changes. The answer is not masked yet.
pub(super) fn run(
    context: &Context,
    request: &Request,
    tool: &Admitted,
    log: &mut CallLog,
) -> Answer {
    let judge = match judge(context, tool) {
        Ok(judge) => judge,
        Err(error) => return Answer::not_started(error),
    };
    let mut supervisor = Supervisor {
        context,
        request,
        tool,
        judge,
        planner: Planner::new(context, request, tool, log.subject.plan.clone()),
        log,
        printed: String::new(),
        read_outside_data: false,
        has_taken_irreversible_step: false,
    };
    let result = supervisor.run();
    Answer {
        result,
        log: supervisor.printed,
        plan: supervisor.planner.into_receipt(),
        read_outside_data: supervisor.read_outside_data,
    }
}

/// The gate's own rules for this tool and caller, in this process.
fn judge(context: &Context, tool: &Admitted) -> Result<Judge, CallError> {
    // It needs the host's variables to find the ledgers and the caps on spending.
    let variables = context.variables.texts().map(|(name, value)| (name.into(), value.into()));
    let mut host = Host::new(context.folder.root());
    host.variables = Variables::Given(variables.collect());
    host.caller_grants = tool.caller.limits();
    Judge::new(&tool.program, host).map_err(CallError::failed)
}

/// How a worker's run ended, if it did not fail. Each has the writes that are still staged.
enum Ending {
    Returned(Output, Vec<FileChange>),
    /// It asked for a step that it may not take unattended.
    StoppedAt(Step, Vec<FileChange>),
}

struct Supervisor<'a, 'store> {
    context: &'a Context<'a>,
    request: &'a Request,
    tool: &'a Admitted,
    judge: Judge,
    planner: Planner<'a>,
    log: &'a mut CallLog<'store>,
    printed: String,
    read_outside_data: bool,
    has_taken_irreversible_step: bool,
}

impl Supervisor<'_, '_> {
    fn run(&mut self) -> Result<Output, CallError> {
        let job = Job {
            bytecode: self.tool.program.to_bytes().map_err(CallError::failed)?,
            task: self.request.tool.clone(),
            arguments: self.request.arguments.clone(),
            variables: self.tool.variables.clone(),
            caller_grants: self.tool.caller.written_grants(),
            protected: self.tool.protected.clone(),
            is_preview: planner::may_pend(self.tool),
            no_kernel_wall: self.context.no_kernel_wall,
            timeout: TIME_BUDGET,
            max_memory_bytes: MEMORY_BUDGET_BYTES,
        };
        // The worker is dead before its ending is acted on, so nothing can follow that ending.
        match self.listen(self.context.launcher.launch(&job)?)? {
            Ending::Returned(output, changes) => self.finish(output, changes),
            Ending::StoppedAt(step, changes) => {
                self.judge_step(&step)?;
                self.hold_back(self.tool.mode.irreversible_steps(), changes, Some(&step))
            }
        }
    }

    fn listen(&mut self, mut worker: Box<dyn Worker>) -> Result<Ending, CallError> {
        loop {
            let message = worker.receive()?;
            let awaits_leave = message.awaits_leave();
            if let Some(ending) = self.handle(message)? {
                return Ok(ending);
            }
            if awaits_leave {
                worker.allow()?;
            }
        }
    }

    /// Acts on one message, and gives the run's ending if this was its last.
    fn handle(&mut self, message: Message) -> Result<Option<Ending>, CallError> {
        match message {
            Message::Printed(text) => reply::print(&mut self.printed, &text),
            Message::Verdict(verdict) => self.note_verdict(verdict)?,
            Message::Reveal(line) => self.judge.record_reveal(&line).map_err(CallError::failed)?,
            Message::Spend(line) => self.note_spend(line)?,
            Message::Read(read) => self.planner.note_read(read),
            Message::Outline(outline) => self.planner.note_outline(outline),
            Message::Step { step, changes } if self.may_take_steps() => {
                self.take_step(&step, changes)?;
            }
            Message::Step { step, changes } => return Ok(Some(Ending::StoppedAt(step, changes))),
            Message::Changes(changes) if self.has_taken_irreversible_step => {
                self.apply(changes, None)?
            }
            // Before a step, writes wait for the end of the call, so that a failure writes nothing.
            Message::Changes(_) => {
                return Err(CallError::failed("the worker sent a write out of turn"));
            }
            Message::Done { output, is_json, changes } => {
                return Ok(Some(Ending::Returned(checked_output(output, is_json)?, changes)));
            }
            Message::Failed { error, is_over_budget: true } => {
                return Err(CallError::OverBudget(error));
            }
            Message::Failed { error, is_over_budget: false } => {
                return Err(CallError::Failed(error));
            }
        }
        Ok(None)
    }

    fn may_take_steps(&self) -> bool {
        self.tool.mode.irreversible_steps() == Treatment::Apply
    }

    fn note_verdict(&mut self, verdict: Verdict) -> Result<(), CallError> {
        if verdict.is_granted && verdict.capability.reads_outside_data() {
            self.read_outside_data = true;
        }
        self.log.record_verdict(verdict).map_err(CallError::failed)
    }

    fn note_spend(&self, line: Spend) -> Result<(), CallError> {
        // Its step comes next and ends the call, so the ledger must not count it.
        if line.denied_by.is_none() && !self.may_take_steps() {
            return Ok(());
        }
        self.judge.record_spend(line).map_err(CallError::failed)
    }

    fn take_step(&mut self, step: &Step, staged: Vec<FileChange>) -> Result<(), CallError> {
        self.judge_step(step)?;
        if let Step::SqlWrite { database } = step {
            let toolbox = self.context.folder.root();
            self.context.journal.reserve_database(toolbox, database).map_err(CallError::failed)?;
        }
        let action = ChangeAction::Step(step.action());
        let change = Event::Change { action, target: step.target() };
        if staged.is_empty() {
            self.log.record(change).map_err(CallError::failed)?;
        } else {
            // The step may depend on the writes before it, as a command that reads a file does.
            self.apply(staged, Some(change))?;
        }
        self.has_taken_irreversible_step = true;
        Ok(())
    }

    fn finish(&mut self, output: Output, changes: Vec<FileChange>) -> Result<Output, CallError> {
        // This comes before the writes: their paths are logged and may hold a masked value, and a
        // call that has too much to mask must fail with nothing written.
        let mask = &mut self.log.redactor.mask;
        mask.learn(output.text()).map_err(CallError::failed)?;
        mask.learn(&self.printed).map_err(CallError::failed)?;
        let treatment = self.tool.mode.file_writes();
        if changes.is_empty() || treatment == Treatment::Apply {
            self.apply(changes, None)?;
            return Ok(output);
        }
        self.hold_back(treatment, changes, None)
    }

    /// Keeps changes for a person, or refuses them.
    fn hold_back(
        &mut self,
        treatment: Treatment,
        changes: Vec<FileChange>,
        step: Option<&Step>,
    ) -> Result<Output, CallError> {
        // The grants are asked before the mode is, so nobody is offered what they do not allow.
        self.judge_writes(&changes)?;
        if treatment != Treatment::Pend {
            return Err(CallError::refused(
                "the caller's mode is `strict`, so nothing was changed",
            ));
        }
        self.planner.pend(changes, step, self.log)
    }

    fn apply(&mut self, changes: Vec<FileChange>, step: Option<Event>) -> Result<(), CallError> {
        if changes.is_empty() {
            return Ok(());
        }
        self.judge_writes(&changes)?;
        // A write with no lock is an error here too, never a silent success.
        let Some(lock) = &self.tool.lock else {
            return Err(CallError::failed("the call holds no lock, so it cannot write"));
        };
        self.planner.apply(lock, changes, step, self.log)
    }

    fn judge_step(&self, step: &Step) -> Result<(), CallError> {
        if self.judge.allows_step(step) {
            return Ok(());
        }
        Err(self.deny(format!("{}({:?})", step.capability().name(), step.target())))
    }

    fn judge_writes(&self, changes: &[FileChange]) -> Result<(), CallError> {
        for FileChange { path, .. } in changes {
            let is_protected = self.tool.protected.protection(path) != Protection::Open;
            if is_protected || !self.judge.allows_write(path) {
                return Err(self.deny(format!("file_write({path:?})")));
            }
        }
        Ok(())
    }

    /// Logs a denial, and gives the error that ends the call.
    fn deny(&self, capability: String) -> CallError {
        let denial = CallError::Failed(format!("Capability not granted: {capability}"));
        match self.log.record(Event::Denial { capability }) {
            Ok(()) => denial,
            Err(fault) => CallError::failed(fault),
        }
    }
}

fn checked_output(output: String, is_json: bool) -> Result<Output, CallError> {
    if !is_json {
        return Ok(Output::Text(output));
    }
    // It will be set into other JSON as it is, where a stray brace could forge a member.
    match serde_json::from_str::<IgnoredAny>(&output) {
        Ok(_) => Ok(Output::Json(output)),
        Err(fault) => Err(CallError::Failed(format!("bad result: {fault}"))),
    }
}
