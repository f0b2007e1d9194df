//! Deciding on an irreversible step: it is taken, kept for a person or refused.

use synsema_bytecode::capability::is_postgres_url;
use synsema_runtime::internal::{Seed, StepDescription};
use synsema_runtime::{FileChange, Step};

use super::ways_out::Leak;
use super::{Changes, deny_step, require_pend, spell_step};
use crate::call::log::CallLog;
use crate::call::planner::{HeldStep, Reached};
use crate::call::step;
use crate::model::{CallError, ChangeAction, Event, Output, Replay};
use crate::policy::{Mode, Treatment};

/// What becomes of a step that the grants allow.
pub(in crate::call) enum Decision {
    Take,
    /// It is kept for a person or refused, by the caller's mode or because private data could leave.
    Stop(Option<Leak>),
}

/// A step that has been judged and may not be taken, with the writes before it.
pub(in crate::call) struct StoppedStep {
    pub(in crate::call) step: Step,
    pub(in crate::call) staged: Vec<FileChange>,
    pub(in crate::call) description: Option<StepDescription>,
    pub(in crate::call) leak: Option<Leak>,
}

impl Changes<'_> {
    /// Judges a step and the writes before it. If they must not happen unattended, it tells why.
    pub(in crate::call) fn judge_step(
        &mut self,
        step: &Step,
        staged: &[FileChange],
        log: &CallLog,
    ) -> Result<Decision, CallError> {
        let is_held_read = self.held_read.take().as_ref() == Some(step);
        let is_allowed = if is_held_read {
            self.judge.allows_query(step) && self.requests.allow_held_read(step)
        } else {
            self.judge.allows_step(step) && self.requests.allow_step(step)
        };
        if !is_allowed {
            return Err(deny_step(step, log));
        }
        self.judge_writes(staged, log)?;

        if self.is_as_shown() {
            self.has_committed_read = is_held_read;
            return Ok(Decision::Take);
        }
        if let Some(leak) = self.find_leak(Some(step), staged)? {
            self.require_person(&leak, log)?;
            return Ok(Decision::Stop(Some(leak)));
        }
        if self.would_have_waited(Mode::irreversible_steps) {
            return Err(self.deny_after_read(
                &step.action(),
                &step.target(),
                spell_step(step),
                log,
            ));
        }
        if self.tool.mode.irreversible_steps() == Treatment::Apply {
            Ok(Decision::Take)
        } else {
            Ok(Decision::Stop(None))
        }
    }

    /// Makes the writes that were staged before a step that may be taken, and logs the step.
    pub(in crate::call) fn allow_step(
        &mut self,
        step: &Step,
        staged: Vec<FileChange>,
        description: Option<StepDescription>,
        log: &mut CallLog,
    ) -> Result<(), CallError> {
        self.context.patience.check_not_cancelled()?;
        if let Some(ticket) = &self.tool.turn.ticket {
            ticket.confirm()?;
        }
        if let Step::SqlWrite { database } = step
            && !is_postgres_url(database)
        {
            self.context.journal.reserve_database(self.context.folder.root(), database)?;
        }
        if !self.has_taken_irreversible_step {
            let redactor = log.redactor.for_reviewer();
            let parts = description.map(|described| step::parts(step, described.detail, &redactor));
            self.use_up_plan(Some(&parts.unwrap_or_default()), &staged, log)?;
        }
        if let Step::Spend { amount, unit } = step {
            self.count_spend(amount, unit)?;
        }

        let entry =
            Event::Change { action: ChangeAction::Step(step.action()), target: step.target() };
        // The step may depend on the writes before it, as a command that reads a file does.
        if staged.is_empty() {
            log.record(entry)?;
        } else if self.commit.is_some() {
            // A plan lists the steps that it began, and if these writes fail this one is not begun.
            self.planner.apply(staged, None, log)?;
            log.record(entry)?;
        } else {
            self.planner.apply(staged, Some(entry), log)?;
        }
        self.context.patience.lift_limit();
        self.has_taken_irreversible_step = true;
        Ok(())
    }

    /// Keeps a step that may not be taken unattended for a person, or refuses it.
    pub(in crate::call) fn hold_step(
        &mut self,
        stopped: StoppedStep,
        seed: Seed,
        log: &mut CallLog,
    ) -> Result<Output, CallError> {
        let StoppedStep { step, staged, description, leak } = stopped;
        if leak.is_none() {
            require_pend(self.tool.mode.irreversible_steps())?;
        }
        let StepDescription { detail, clock } =
            description.ok_or_else(|| CallError::failed("the worker did not describe its step"))?;
        let parts = step::parts(&step, detail, &log.redactor.for_reviewer());
        let replay = Replay { seed, clock };
        let held = HeldStep { step, parts, replay, free_ways_out: self.flow.free_ways_out() };
        self.pend(staged, Reached::Step(held), leak, log)
    }

    fn count_spend(&mut self, amount: &str, unit: &str) -> Result<(), CallError> {
        match self.announced_spend.take() {
            Some(line) if line.amount == amount && line.unit == unit => {
                self.judge.record_spend(line).map_err(CallError::failed)
            }
            _ => Err(CallError::failed("the worker sent a spend with no line for the ledger")),
        }
    }
}
