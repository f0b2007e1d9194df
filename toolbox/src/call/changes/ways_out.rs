//! Deciding on a change or a request that could carry private data out.
//!
//! Invariant: such a way out is taken only by a commit, as the first step, and exactly as it was shown.

use synsema_runtime::internal::WayOut;
use synsema_runtime::{FileChange, Step};

use super::{Changes, spell_step, spell_write};
use crate::call::log::CallLog;
use crate::model::{CallError, Event, FlowOutcome, PrivateRead};
use crate::policy::{Mode, Treatment};

const HOLDING: &str = "this conversation has read private data";

/// A way out, in a run that could be carrying private data.
pub(in crate::call) struct Leak {
    action: String,
    target: String,
    /// The use, as a denial spells it.
    capability: String,
    pub(super) reads: Vec<PrivateRead>,
}

impl Changes<'_> {
    /// Whether the worker must ask for a way out as a step. One that cannot wait ends the call instead.
    pub(in crate::call) fn holds(
        &mut self,
        way_out: WayOut,
        log: &CallLog,
    ) -> Result<bool, CallError> {
        let WayOut { step, is_read, can_wait } = way_out;
        self.held_read = None;
        if !self.judge.is_way_out(&step) {
            return Ok(false);
        }
        let reads = self.flow.carried_by_question(!self.has_taken_irreversible_step)?;
        if reads.is_empty() {
            return Ok(false);
        }
        if !can_wait {
            let why = format!(
                "{HOLDING}, and only a single statement to this server can be shown to a person"
            );
            return Err(Leak::of_step(&step, reads).deny_because(&why, log));
        }
        if is_read {
            self.held_read = Some(step);
        }
        Ok(true)
    }

    /// The first way out among a step and some writes, if the run could be carrying private data.
    pub(super) fn find_leak(
        &self,
        step: Option<&Step>,
        writes: &[FileChange],
    ) -> Result<Option<Leak>, CallError> {
        let leak = if let Some(step) = step.filter(|step| self.judge.is_way_out(step)) {
            Leak::of_step(step, Vec::new())
        } else if let Some(write) = writes.iter().find(|it| self.judge.writes_outside(&it.path)) {
            Leak {
                action: "write".to_owned(),
                target: write.path.to_string_lossy().into_owned(),
                capability: spell_write(&write.path),
                reads: Vec::new(),
            }
        } else {
            return Ok(None);
        };
        let reads = self.flow.carried()?;
        Ok(if reads.is_empty() { None } else { Some(Leak { reads, ..leak }) })
    }

    /// Whether what comes next is compared with what a person has committed, and happens only if it is that.
    pub(super) fn is_as_shown(&self) -> bool {
        !self.has_taken_irreversible_step
            && self.commit.is_some_and(|commit| commit.proposal.replay.is_some())
    }

    /// Fails unless a way out can be kept for a person.
    pub(super) fn require_person(&self, leak: &Leak, log: &CallLog) -> Result<(), CallError> {
        // A plan runs its call again, which would repeat any step that has been taken.
        if self.commit.is_some() || self.has_taken_irreversible_step {
            return Err(leak.deny(log));
        }
        if self.tool.mode == Mode::Strict {
            leak.record(FlowOutcome::Refused, log)?;
            return Err(CallError::Refused(format!(
                "{HOLDING} and the caller's mode is `strict`, so nothing was changed or sent"
            )));
        }
        Ok(())
    }

    /// Whether a change follows a committed read, and needs a person under the caller's own mode.
    pub(super) fn would_have_waited(&self, treatment: fn(Mode) -> Treatment) -> bool {
        let own_mode = || self.tool.caller.mode_for(&self.tool.manifest.name);
        self.has_committed_read && treatment(own_mode()) != Treatment::Apply
    }

    /// Logs the denial of such a change, and gives the error that ends the call.
    pub(super) fn deny_after_read(
        &self,
        action: &str,
        target: &str,
        capability: String,
        log: &CallLog,
    ) -> CallError {
        let reads = self.commit.map(|commit| commit.private_reads.to_vec()).unwrap_or_default();
        let leak = Leak { action: action.to_owned(), target: target.to_owned(), capability, reads };
        leak.deny_because("the person who committed this plan was shown only a read", log)
    }
}

impl Leak {
    fn of_step(step: &Step, reads: Vec<PrivateRead>) -> Self {
        Self { action: step.action(), target: step.target(), capability: spell_step(step), reads }
    }

    pub(super) fn record(&self, outcome: FlowOutcome, log: &CallLog) -> Result<(), CallError> {
        Ok(log.record(Event::Flow {
            outcome,
            action: self.action.clone(),
            target: self.target.clone(),
            reads: self.reads.clone(),
        })?)
    }

    /// Logs the denial of a way out that comes too late to be shown, and gives the error that ends the call.
    pub(super) fn deny(&self, log: &CallLog) -> CallError {
        self.deny_because(&format!("{HOLDING}, and no person was shown this way out"), log)
    }

    fn deny_because(&self, why: &str, log: &CallLog) -> CallError {
        match self.record(FlowOutcome::Refused, log) {
            Ok(()) => {
                CallError::Failed(format!("Capability not granted: {} — {why}", self.capability))
            }
            Err(fault) => fault,
        }
    }
}
