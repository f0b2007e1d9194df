//! Answering a worker.
//!
//! Invariant: the worker's own verdict counts for nothing. What it asks for is judged again here,
//! then logged, and only then done. Any fault on the way ends the call.

use std::time::Duration;

use synsema_runtime::internal::Judge;
use synsema_runtime::{Event as Heard, FileChange, Host, Protection, Step, Variables};

use super::admission::Admitted;
use super::answer::Trace;
use super::planner::{self, Planner};
use super::process::{self, Interruption, Worker};
use super::{Call, CallError, Output};
use crate::policy::Treatment;
use crate::store::{Event, Store, Subject};
use crate::worker::Protected;
use crate::worker::protocol::{self, Job, Message};

/// How long a worker may run. The wait for the lock does not count.
pub const TIME_BUDGET: Duration = Duration::from_secs(60);

/// How much a worker may allocate.
pub const MEMORY_BUDGET_BYTES: usize = 256 << 20;

/// Runs a call that has been logged, and makes its changes.
pub(super) fn run(
    call: &Call,
    tool: &Admitted,
    store: &Store,
    subject: &Subject,
    trace: &mut Trace,
) -> Result<Output, CallError> {
    let job = Job {
        bytecode: tool.program.to_bytes().map_err(CallError::failed)?,
        task: call.tool.clone(),
        arguments: call.arguments.clone(),
        variables: tool.variables.clone(),
        caller_grants: tool.caller.written_grants(),
        protected: Protected { toolbox: tool.root.clone(), store: store.folder() },
        is_preview: planner::may_pend(tool),
        timeout: TIME_BUDGET,
        max_memory: MEMORY_BUDGET_BYTES,
    };
    let mut host = Host::new(tool.root.clone());
    host.variables = Variables::Process;
    host.caller_grants = tool.caller.limits();
    let judge = Judge::new(&tool.program, host).map_err(CallError::failed)?;
    let planner = Planner::new(call, tool, store, subject);
    let supervision =
        Supervision { tool, judge, planner, protected: &job.protected, store, subject };

    let result = process::converse(&call.worker, &job, |it| supervision.attend(it, trace))
        .and_then(|(ending, changes)| {
            if let Ending::Gave(output) = &ending {
                trace.masking.learn(output, subject)?;
            }
            supervision.conclude(ending, changes)
        });
    trace.plan = supervision.planner.receipt();
    result
}

/// How a worker's run ended, if it did not fail.
enum Ending {
    Gave(Output),
    /// It is killed while it waits for leave to take this step, so no `try` can carry on.
    Stopped(Step),
}

struct Supervision<'a> {
    tool: &'a Admitted,
    judge: Judge,
    planner: Planner<'a>,
    protected: &'a Protected,
    store: &'a Store,
    subject: &'a Subject,
}

impl Supervision<'_> {
    /// Gives the ending, and the writes that are still staged.
    fn attend(
        &self,
        worker: &mut Worker,
        trace: &mut Trace,
    ) -> Result<(Ending, Vec<FileChange>), Interruption> {
        loop {
            match worker.receive()? {
                Message::Log(text) => trace.print(&text),
                Message::Event(Heard::Step(step, changes)) if !self.takes_steps() => {
                    return Ok((Ending::Stopped(step), changes));
                }
                Message::Event(event) => {
                    let awaits_reply = protocol::awaits_reply(&event);
                    trace.note(&event);
                    let Some(event) = trace.masking.hold(event) else { continue };
                    self.hear(event)?;
                    if awaits_reply {
                        worker.allow()?;
                    }
                }
                Message::Done { output, is_json: false, changes } => {
                    return Ok((Ending::Gave(Output::Text(output)), changes));
                }
                Message::Done { output, is_json: true, changes } => {
                    // It will be set into other JSON as it is.
                    serde_json::from_str::<serde::de::IgnoredAny>(&output)
                        .map_err(|fault| CallError::Failed(format!("bad result: {fault}")))?;
                    return Ok((Ending::Gave(Output::Json(output)), changes));
                }
                Message::Failed { error, is_over_budget } => {
                    let kind =
                        if is_over_budget { CallError::OverBudget } else { CallError::Failed };
                    return Err(kind(error).into());
                }
            }
        }
    }

    fn takes_steps(&self) -> bool {
        self.tool.mode.irreversible_steps() == Treatment::Apply
    }

    /// The grants are asked before the mode is, so nobody is offered what they do not allow.
    fn conclude(&self, ending: Ending, changes: Vec<FileChange>) -> Result<Output, CallError> {
        let (step, treatment) = match ending {
            Ending::Gave(output)
                if changes.is_empty() || self.tool.mode.file_writes() == Treatment::Apply =>
            {
                return self.apply(changes).map(|()| output);
            }
            Ending::Gave(_) => (None, self.tool.mode.file_writes()),
            Ending::Stopped(step) => (Some(step), self.tool.mode.irreversible_steps()),
        };
        step.iter().try_for_each(|step| self.judge_step(step))?;
        self.judge_writes(&changes)?;
        match treatment {
            Treatment::Pend => self.planner.pend(changes, step.as_ref()),
            _ => Err(CallError::refused("the caller's mode is `strict`, so nothing was changed")),
        }
    }

    fn hear(&self, event: Heard) -> Result<(), CallError> {
        match event {
            Heard::Used(used) => self.record(&Event::Use { capability: &self.conceal(&used) }),
            Heard::Denied(used) => self.record(&Event::Denial { capability: &self.conceal(&used) }),
            Heard::Reveal(line) => self.judge.record_reveal(&line).map_err(CallError::failed),
            // Its step comes next and ends the call, so the ledger must not count it.
            Heard::Spend(line) if line.denied_by.is_none() && !self.takes_steps() => Ok(()),
            Heard::Spend(line) => self.judge.record_spend(line).map_err(CallError::failed),
            Heard::Read(read) => {
                self.planner.note_read(read);
                Ok(())
            }
            Heard::Outline(outline) => {
                self.planner.note_outline(outline);
                Ok(())
            }
            Heard::Changes(changes) if self.takes_steps() => self.apply(changes),
            Heard::Changes(_) => Err(CallError::failed("the worker sent a write out of turn")),
            Heard::Step(step, changes) => self.allow(&step, changes),
        }
    }

    /// The writes that were staged before a step are made first.
    fn allow(&self, step: &Step, changes: Vec<FileChange>) -> Result<(), CallError> {
        self.judge_step(step)?;
        self.apply(changes)?;
        let (action, target) = (&self.conceal(&step.action()), &self.conceal(&step.target()));
        self.record(&Event::Change { action, target })
    }

    fn apply(&self, changes: Vec<FileChange>) -> Result<(), CallError> {
        self.judge_writes(&changes)?;
        let lock = self.tool.lock.as_ref().filter(|_| !changes.is_empty());
        lock.map_or(Ok(()), |lock| self.planner.apply(lock, changes))
    }

    fn judge_step(&self, step: &Step) -> Result<(), CallError> {
        if self.judge.allows_step(step) {
            return Ok(());
        }
        Err(self.deny(&format!("{}({:?})", step.capability().name(), step.target())))
    }

    fn judge_writes(&self, changes: &[FileChange]) -> Result<(), CallError> {
        let is_allowed = |FileChange { path, .. }: &FileChange| {
            self.tool.lock.is_some()
                && self.protected.protection(path) == Protection::Open
                && self.judge.allows_write(path)
        };
        if let Some(change) = changes.iter().find(|change| !is_allowed(change)) {
            return Err(self.deny(&format!("file_write({:?})", change.path)));
        }
        Ok(())
    }

    fn deny(&self, capability: &str) -> CallError {
        let recorded = self.record(&Event::Denial { capability: &self.conceal(capability) });
        let denial = || CallError::Failed(format!("Capability not granted: {capability}"));
        recorded.err().unwrap_or_else(denial)
    }

    fn record(&self, event: &Event) -> Result<(), CallError> {
        self.store.record(self.subject, event).map(drop).map_err(CallError::failed)
    }

    fn conceal(&self, text: &str) -> String {
        self.subject.secrets.conceal(text)
    }
}
