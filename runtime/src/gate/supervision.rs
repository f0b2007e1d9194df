//! What the gate tells its [`Supervisor`](super::Supervisor), and when.
//!
//! Invariant: the supervisor hears of an effect before it happens, and a refusal ends the run. With
//! no supervisor, nothing here has any effect.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;

use synsema_bytecode::capability::{Capability, Use};

use super::files::Files;
use super::{
    AnnouncedRequest, Event, FileChange, Gate, Protection, Read, Step, StepDetail, Supervisor,
    Verdict,
};
use crate::error::{Cause, Error, Result};

/// What the gate remembers of its dealings with the supervisor.
#[derive(Default)]
pub(super) struct Supervision {
    hears_reads: bool,
    /// Whether each use was granted, and its text.
    reported_verdicts: RefCell<HashSet<(bool, String)>>,
    reported_reads: RefCell<HashSet<Read>>,
    /// Of the last call of a builtin that might take a step.
    outline: Cell<String>,
    has_taken_irreversible_step: Cell<bool>,
}

impl Supervision {
    pub(super) fn new(supervisor: Option<&dyn Supervisor>) -> Self {
        Self { hears_reads: supervisor.is_some_and(Supervisor::hears_reads), ..Self::default() }
    }
}

impl Gate {
    pub(super) fn protection(&self, path: &Path) -> Protection {
        match &self.host.supervisor {
            Some(supervisor) => supervisor.protection(path),
            None => Protection::Open,
        }
    }

    pub(super) fn tell(&self, event: Event) -> Result<()> {
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        supervisor.hear(event).map_err(refusal)
    }

    /// Tells each verdict once, so that a loop cannot flood the supervisor's record.
    pub(super) fn tell_verdict(&self, wanted: &Use, is_granted: bool) -> Result<()> {
        self.tell_verdict_on(wanted.capability(), wanted, is_granted)
    }

    /// The same, for a use that is spelt in more detail than its grant.
    pub(super) fn tell_verdict_on(
        &self,
        capability: Capability,
        wanted: &dyn Display,
        is_granted: bool,
    ) -> Result<()> {
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        let key = (is_granted, wanted.to_string());
        let is_first = self.supervision.reported_verdicts.borrow_mut().insert(key);
        if !is_first {
            return Ok(());
        }
        let verdict = Verdict { capability, text: wanted.to_string(), is_granted };
        supervisor.hear_verdict(verdict).map_err(refusal)
    }

    pub(super) fn tell_request(&self, request: AnnouncedRequest) -> Result<()> {
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        supervisor.hear_request(request).map_err(refusal)
    }

    /// Tells each thing that is read, once, to a supervisor that has asked for that.
    pub(super) fn tell_read(&self, read: impl FnOnce() -> Read) -> Result<()> {
        if !self.supervision.hears_reads {
            return Ok(());
        }
        let read = read();
        let is_first = self.supervision.reported_reads.borrow_mut().insert(read.clone());
        if !is_first {
            return Ok(());
        }
        self.tell(Event::Read(read))
    }

    /// Keeps the words for a call of a builtin, in case a preview stops at it.
    pub(crate) fn set_outline(&self, outline: impl FnOnce() -> String) {
        if self.mode.is_preview() {
            self.supervision.outline.set(outline());
        }
    }

    /// Asks permission for an irreversible step, after which writes are not held back.
    pub(super) fn ask_to_take(
        &self,
        step: Step,
        detail: impl FnOnce() -> StepDetail,
    ) -> Result<()> {
        self.ask_for_tried_writes()?;
        self.supervision.has_taken_irreversible_step.set(true);
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        let description = self.describe_if_first(detail);
        if self.mode.is_preview() {
            self.tell(Event::Outline(self.supervision.outline.take()))?;
        }
        // The step may depend on the writes so far, as a command that reads a file does.
        supervisor.hear_step(step, self.take_staged(), description).map_err(refusal)
    }

    /// Hands over a write that has just been staged, unless it can wait for the end of the call.
    pub(super) fn flush_if_irreversible(&self) -> Result<()> {
        if !self.supervision.has_taken_irreversible_step.get() {
            return Ok(());
        }
        // The write may be the only record of that step, so a later failure must not lose it.
        self.tell(Event::Changes(self.take_staged()))
    }

    /// Empties the stage, and gives what it would take to make the disk look as the stage did.
    pub(crate) fn take_staged(&self) -> Vec<FileChange> {
        // The pure profile has no file system, so it has staged nothing.
        let Ok(files) = Files::new(self, "stage") else { return Vec::new() };
        files.take_staged()
    }
}

/// Fatal, so that the program cannot catch it with `try` and carry on.
pub(super) fn refusal(reason: String) -> Error {
    Cause::Fatal(reason).into()
}
