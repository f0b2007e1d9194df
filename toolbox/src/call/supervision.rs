//! Answering a worker.
//!
//! Invariant: the worker's own verdict counts for nothing. What it asks for is judged again here,
//! then logged, and only then done. Any fault on the way ends the call.

use std::time::Duration;

use synsema_runtime::{Event as Heard, FileChange, Host, Judge, Protection, Step, Variables};

use super::admission::Admitted;
use super::answer::Trace;
use super::process::{self, Interruption, Worker};
use super::{Call, CallError, Output};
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
        timeout: TIME_BUDGET,
        max_memory: MEMORY_BUDGET_BYTES,
    };
    let mut host = Host::new(tool.root.clone());
    host.variables = Variables::Process;
    host.caller_grants = tool.caller.limits();
    let judge = Judge::new(&tool.program, host).map_err(CallError::failed)?;
    let supervision = Supervision { tool, judge, protected: &job.protected, store, subject };

    let (output, changes) =
        process::converse(&call.worker, &job, |it| supervision.attend(it, trace))?;
    trace.masking.learn(&output, subject)?;
    supervision.apply(changes)?;
    Ok(output)
}

struct Supervision<'a> {
    tool: &'a Admitted,
    judge: Judge,
    protected: &'a Protected,
    store: &'a Store,
    subject: &'a Subject,
}

impl Supervision<'_> {
    /// Gives the result, and the writes that are still staged.
    fn attend(
        &self,
        worker: &mut Worker,
        trace: &mut Trace,
    ) -> Result<(Output, Vec<FileChange>), Interruption> {
        loop {
            match worker.receive()? {
                Message::Log(text) => trace.print(&text),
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
                    return Ok((Output::Text(output), changes));
                }
                Message::Done { output, is_json: true, changes } => {
                    // It will be set into other JSON as it is.
                    serde_json::from_str::<serde::de::IgnoredAny>(&output)
                        .map_err(|fault| CallError::Failed(format!("bad result: {fault}")))?;
                    return Ok((Output::Json(output), changes));
                }
                Message::Failed { error, is_over_budget } => {
                    let kind =
                        if is_over_budget { CallError::OverBudget } else { CallError::Failed };
                    return Err(kind(error).into());
                }
            }
        }
    }

    fn hear(&self, event: Heard) -> Result<(), CallError> {
        match event {
            Heard::Used(used) => self.record(&Event::Use { capability: &self.conceal(&used) }),
            Heard::Denied(used) => self.record(&Event::Denial { capability: &self.conceal(&used) }),
            Heard::Reveal(line) => self.judge.record_reveal(&line).map_err(CallError::failed),
            Heard::Spend(line) => self.judge.record_spend(line).map_err(CallError::failed),
            Heard::Changes(changes) => self.apply(changes),
            Heard::Step(step, changes) => self.allow(&step, changes),
        }
    }

    /// The writes that were staged before a step are made first.
    fn allow(&self, step: &Step, changes: Vec<FileChange>) -> Result<(), CallError> {
        let target = step.target();
        if !self.judge.allows_step(step) {
            return Err(self.deny(&format!("{}({target:?})", step.capability().name())));
        }
        self.apply(changes)?;
        self.record(&Event::Change { action: &step.action(), target: &self.conceal(&target) })
    }

    fn apply(&self, changes: Vec<FileChange>) -> Result<(), CallError> {
        let is_allowed = |FileChange { path, .. }: &FileChange| {
            self.tool.lock.is_some()
                && self.protected.protection(path) == Protection::Open
                && self.judge.allows_write(path)
        };
        if let Some(change) = changes.iter().find(|change| !is_allowed(change)) {
            return Err(self.deny(&format!("file_write({:?})", change.path)));
        }
        let Some(lock) = &self.tool.lock else { return Ok(()) };
        self.store.apply(lock, self.subject, changes).map_err(CallError::failed)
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
