//! Running a worker, and answering each of its messages.
//!
//! Invariant: any fault on the way ends the call, and the worker is dead before its ending is acted on.

use std::time::Duration;

use serde::de::IgnoredAny;
use synsema_bytecode::capability::Capability;
use synsema_runtime::internal::{FirstStep, Seed, SystemCallFilter, Verdict};
use synsema_runtime::{FileChange, Read};

use super::admission::Admitted;
use super::changes::{Changes, Decision, StoppedStep};
use super::log::CallLog;
use super::reading::Reading;
use super::{Commit, Context, reply};
use crate::model::{Answer, CallError, Output, Replay, Request, Trace, WAIT_SLICE};
use crate::policy::{Mode, Treatment, spell_grants};
use crate::worker::{Job, Message, Reads, Worker};

/// How long a worker may run. The wait for its turn does not count.
pub const TIME_BUDGET: Duration = Duration::from_secs(60);

/// How much a worker may allocate.
pub const MEMORY_BUDGET_BYTES: usize = 256 << 20;

/// How long a worker may be silent before the uses that it has reported are logged by themselves.
const MAX_LOG_DELAY: Duration = Duration::from_millis(20);

/// Runs a call that has been logged, and makes its changes. The answer is not masked yet.
pub(super) fn run(
    context: &Context,
    request: &Request,
    tool: &Admitted,
    commit: Option<&Commit>,
    log: &mut CallLog,
) -> Answer {
    let prepared = Changes::new(context, request, tool, commit)
        .and_then(|changes| Ok((changes, job(context, request, tool, commit)?)));
    let (changes, job) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return Answer::not_started(error),
    };
    let mut supervisor = Supervisor {
        context,
        job,
        changes,
        log,
        reading: None,
        printed: String::new(),
        read_outside_data: false,
    };
    let result = supervisor.run();
    Answer {
        result,
        log: supervisor.printed,
        plan: supervisor.changes.into_receipt(),
        read_outside_data: supervisor.read_outside_data,
        trace: Trace::default(),
        promised_result: tool.promised_result.clone(),
    }
}

fn job(
    context: &Context,
    request: &Request,
    tool: &Admitted,
    commit: Option<&Commit>,
) -> Result<Job, CallError> {
    use Capability::{Db, Exec, File, FileRead, FileWrite, Net, Spend};
    let has_any =
        |kinds: &[Capability]| tool.manifest.ceiling.iter().any(|line| kinds.contains(&line.cap));

    let may_hold_way_out = tool.has_way_out && commit.is_none() && tool.mode != Mode::Strict;
    let may_hold_writes = may_hold_way_out || tool.mode.file_writes() == Treatment::Pend;

    let reads = if has_any(&[File, FileWrite]) && may_hold_writes {
        // A plan of file writes alone stands only while what it read is unchanged.
        Reads::Awaited
    } else if has_any(&[FileRead]) && !tool.has_claims_on_files && !context.has_shared_store {
        Reads::Reported
    } else {
        Reads::Unreported
    };
    let may_stop =
        has_any(&[Net, Db, Exec, Spend]) && tool.mode.irreversible_steps() == Treatment::Pend;
    let first_step = match commit.and_then(|commit| commit.proposal.replay.clone()) {
        Some(Replay { seed, clock }) => FirstStep::Commit { seed, clock },
        None if may_stop => FirstStep::Preview { seed: new_seed()? },
        None if may_hold_way_out => FirstStep::Watched { seed: new_seed()? },
        None => FirstStep::Undescribed,
    };
    Ok(Job {
        bytecode: tool.code.bytes.clone(),
        task: request.tool.clone(),
        arguments: request.arguments.clone(),
        variables: tool.variables.clone(),
        caller_grants: tool.caller.written_grants(),
        request_rules: tool.rules.requests.clone(),
        private: spell_grants(&tool.caller.private),
        trusted: spell_grants(&tool.caller.trusted),
        protected: tool.protected.clone(),
        reads,
        first_step,
        no_kernel_wall: context.no_kernel_wall,
        protects_stores: context.has_shared_store,
        filter: if context.no_kernel_wall { SystemCallFilter::Absent } else { tool.code.filter },
        timeout: TIME_BUDGET,
        max_memory_bytes: MEMORY_BUDGET_BYTES,
    })
}

fn new_seed() -> Result<Seed, CallError> {
    let mut seed = Seed::default();
    getrandom::fill(&mut seed).map_err(CallError::failed)?;
    Ok(seed)
}

/// How a worker's run ended. Those with writes have the ones that are still staged.
enum Ending {
    Returned(Output, Vec<FileChange>),
    /// It asked for a step that it may not take unattended.
    StoppedAt(Box<StoppedStep>),
    Failed(CallError),
    /// Another call has written what it read, and it has changed nothing yet.
    Spoilt,
}

struct Supervisor<'a, 'store> {
    context: &'a Context<'a>,
    job: Job,
    changes: Changes<'a>,
    log: &'a mut CallLog<'store>,
    /// Present while a run that reads beside the writers could still be run again.
    reading: Option<Reading>,
    printed: String,
    read_outside_data: bool,
}

impl Supervisor<'_, '_> {
    fn run(&mut self) -> Result<Output, CallError> {
        let mut spoilt_runs = 0;
        loop {
            if self.job.reads == Reads::Reported {
                self.reading = Some(Reading::start(&self.context.journal, spoilt_runs)?);
            }
            match self.listen(self.context.launcher.launch(&self.job)?)? {
                Ending::Returned(output, staged) => return self.finish(output, staged),
                Ending::StoppedAt(stopped) => {
                    let seed = match self.job.first_step {
                        FirstStep::Preview { seed } | FirstStep::Watched { seed } => seed,
                        // Such a step is refused, and nothing is kept to replay.
                        FirstStep::Undescribed | FirstStep::Commit { .. } => Seed::default(),
                    };
                    return self.changes.hold_step(*stopped, seed, self.log);
                }
                Ending::Failed(error) => return Err(error),
                Ending::Spoilt => {
                    spoilt_runs += 1;
                    self.printed.clear();
                    self.changes.flow.restart();
                }
            }
        }
    }

    fn listen(&mut self, mut worker: Box<dyn Worker>) -> Result<Ending, CallError> {
        loop {
            let message = self.receive(&mut *worker)?;
            if self.may_change_or_log(&message) {
                self.log.flush()?;
            }
            let awaits_leave = message.awaits_leave(self.job.reads);
            if let Some(ending) = self.handle(message, &mut *worker)? {
                return Ok(ending);
            }
            if awaits_leave {
                worker.allow()?;
            }
        }
    }

    /// Whether the uses so far must be in the log before this message is acted on.
    fn may_change_or_log(&self, message: &Message) -> bool {
        match message {
            Message::Verdict(_) | Message::Read(_) | Message::PrivateUse(_) => false,
            // A commit that ends with no step still decides its plan.
            Message::Done { changes, .. } => !changes.is_empty() || self.log.subject.plan.is_some(),
            _ => true,
        }
    }

    /// A call that is cancelled gives up its turn at once, even while its tool is busy.
    fn receive(&mut self, worker: &mut dyn Worker) -> Result<Message, CallError> {
        if self.log.has_buffered() && !worker.is_ready_within(MAX_LOG_DELAY) {
            self.log.flush()?;
        }
        let patience = &self.context.patience;
        while patience.is_limited() {
            patience.check_not_cancelled()?;
            if worker.is_ready_within(WAIT_SLICE) {
                break;
            }
        }
        worker.receive()
    }

    /// Acts on one message, and gives the run's ending if this was its last.
    fn handle(
        &mut self,
        message: Message,
        worker: &mut dyn Worker,
    ) -> Result<Option<Ending>, CallError> {
        // A failure counts too, since half of a call's writes can make a sound tool fail.
        let has_consequences = matches!(
            message,
            Message::Step { .. }
                | Message::Done { .. }
                | Message::Failed { is_over_budget: false, .. }
        );
        if has_consequences
            && let Some(reading) = self.reading.take()
            && !reading.is_consistent(&self.context.journal)?
        {
            return Ok(Some(Ending::Spoilt));
        }

        match message {
            Message::Printed(text) => reply::print(&mut self.printed, &text),
            Message::Verdict(verdict) => self.note_verdict(verdict)?,
            Message::Reveal(line) => self.changes.note_reveal(&line)?,
            Message::Spend(line) => self.changes.note_spend(line)?,
            Message::Request(request) => self.changes.allow_request(&request, self.log)?,
            Message::Read(read) => self.note_read(read),
            Message::Changes(changes) => self.changes.write_now(changes, self.log)?,
            Message::PrivateUse(used) => self.changes.flow.note_read(&used, &self.log.redactor)?,
            Message::WayOut(way_out) => worker.rule(self.changes.holds(way_out, self.log)?)?,
            Message::Step { step, changes: staged, description } => {
                if let Decision::Stop(leak) = self.changes.judge_step(&step, &staged, self.log)? {
                    let stopped = StoppedStep { step, staged, description, leak };
                    return Ok(Some(Ending::StoppedAt(Box::new(stopped))));
                }
                self.changes.allow_step(&step, staged, description, self.log)?;
            }
            Message::Done { output, is_json, changes } => {
                return Ok(Some(Ending::Returned(checked_output(output, is_json)?, changes)));
            }
            Message::Failed { error, is_over_budget: true } => {
                return Ok(Some(Ending::Failed(CallError::OverBudget(error))));
            }
            Message::Failed { error, is_over_budget: false } => {
                return Ok(Some(Ending::Failed(CallError::Failed(error))));
            }
        }
        Ok(None)
    }

    fn note_verdict(&mut self, verdict: Verdict) -> Result<(), CallError> {
        if verdict.is_granted && verdict.capability.reads_outside_data() {
            self.read_outside_data = true;
        }
        Ok(self.log.record_verdict(verdict)?)
    }

    fn note_read(&mut self, read: Read) {
        if let Some(reading) = &mut self.reading {
            reading.note(read);
        } else if self.job.reads == Reads::Awaited {
            self.changes.note_read(read);
        }
    }

    fn finish(&mut self, output: Output, staged: Vec<FileChange>) -> Result<Output, CallError> {
        // This comes before the writes: their paths are logged and may hold a masked value, and a
        // call that has too much to mask must fail with nothing written.
        let mask = &mut self.log.redactor.mask;
        mask.learn(output.text()).map_err(CallError::failed)?;
        mask.learn(&self.printed).map_err(CallError::failed)?;
        self.changes.finish(output, self.read_outside_data, staged, self.log)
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
