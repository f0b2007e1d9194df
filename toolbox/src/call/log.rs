//! One call's entries in the audit log.
//!
//! Invariant: every entry passes through the call's redactor. Most masked values are known only
//! once there is a result. So under a mask, the entries that may hold one and need not be logged
//! beforehand, which are the arguments and the uses, are logged at the end.
#![expect(clippy::disallowed_methods, reason = "it measures how long a call took")]

use std::collections::HashSet;
use std::mem;
use std::time::Instant;

use serde_json::Value;
use synsema_runtime::internal::Verdict;

use crate::model::{
    Actor, Answer, Barred, CallError, EntryNumber, Event, PlanId, PlanResult, Request, Result,
    Subject, Trace,
};
use crate::redact::Redactor;
use crate::store::Store;

/// The most uses and denials that share a transaction.
const MAX_BUFFERED: usize = 32;

pub(super) struct CallLog<'a> {
    store: &'a dyn Store,
    /// Admission fills it in as it learns who is calling what.
    pub(super) subject: Subject,
    pub(super) redactor: Redactor,
    pub(super) trace: Trace,
    /// The uses and denials that wait for the end of the call.
    deferred: Vec<Event>,
    /// Uses and denials that have just been heard, and can share a transaction with the next entries.
    buffered: Vec<Event>,
    /// A call that is run again reports its uses again.
    verdicts: HashSet<(bool, String)>,
    /// Whether this call has logged a person's commit of its plan, which is now used up.
    has_committed: bool,
    /// What the outcome gives in place of the call's own error.
    error: Option<&'static str>,
    started: Instant,
}

impl<'a> CallLog<'a> {
    pub(super) fn new(store: &'a dyn Store, subject: Subject) -> Self {
        Self {
            store,
            subject,
            redactor: Redactor::default(),
            trace: Trace::default(),
            deferred: Vec::new(),
            buffered: Vec::new(),
            verdicts: HashSet::new(),
            has_committed: false,
            error: None,
            started: Instant::now(),
        }
    }

    /// Redacts `ctx.from`, which is in every entry, by all that the redactor knows so far.
    pub(super) fn redact_subject(&mut self) {
        self.subject.from = self.subject.from.take().map(|from| self.redactor.json(from));
    }

    /// If this fails, the event must not happen.
    pub(super) fn record(&self, event: Event) -> Result<()> {
        self.store.record(&self.subject, &self.redactor.event(event))?;
        Ok(())
    }

    pub(super) fn record_start(
        &mut self,
        arguments: &Value,
        no_kernel_wall: bool,
    ) -> Result<(), CallError> {
        let arguments = if self.redactor.mask.is_active() { &Value::Null } else { arguments };
        let number =
            self.record_first(Event::Call { arguments: arguments.clone(), no_kernel_wall })?;
        self.subject.call = Some(number);
        self.started = Instant::now();
        Ok(())
    }

    pub(super) fn record_refusal(&mut self, refusal: &CallError) -> Result<(), CallError> {
        self.record_first(Event::Refusal { reason: refusal.to_string() })?;
        Ok(())
    }

    /// Logs the entry by whose number the call is known.
    fn record_first(&mut self, event: Event) -> Result<EntryNumber, CallError> {
        let logged = self.store.record(&self.subject, &self.redactor.event(event));
        let number = logged.map_err(|fault| self.note_bar(fault.into()))?;
        self.trace.entry = Some(number);
        Ok(number)
    }

    /// Gives the refusal back.
    pub(super) fn note_bar(&mut self, Barred { bar, refusal }: Barred) -> CallError {
        self.trace.bar = Some(bar);
        refusal
    }

    /// Uses up the call's plan, so that not even a kill lets it run twice.
    pub(super) fn record_commit(&mut self, actor: &Actor) -> Result<()> {
        self.record(Event::Commit { actor: actor.clone() })?;
        self.has_committed = true;
        Ok(())
    }

    /// For an error that a person is shown, and that is not fit for the log.
    pub(super) fn replace_error(&mut self, error: &'static str) {
        self.error = Some(error);
    }

    pub(super) fn record_verdict(&mut self, verdict: Verdict) -> Result<()> {
        if !self.verdicts.insert((verdict.is_granted, verdict.text.clone())) {
            return Ok(());
        }
        let event = if verdict.is_granted {
            Event::Use { capability: verdict.text }
        } else {
            self.trace.denials += 1;
            Event::Denial { capability: verdict.text }
        };
        if self.redactor.mask.is_active() {
            self.deferred.push(event);
            return Ok(());
        }
        self.buffered.push(self.redactor.event(event));
        if self.buffered.len() >= MAX_BUFFERED {
            self.flush()?;
        }
        Ok(())
    }

    pub(super) fn has_buffered(&self) -> bool {
        !self.buffered.is_empty()
    }

    /// Logs the buffered uses and denials. This must come before any other entry but the outcome.
    pub(super) fn flush(&mut self) -> Result<()> {
        if self.buffered.is_empty() {
            return Ok(());
        }
        self.store.record_all(&self.subject, mem::take(&mut self.buffered))
    }

    /// Logs what was deferred, unless `is_safe_to_log` is false, and then the outcome.
    pub(super) fn record_end(
        &mut self,
        request: &Request,
        answer: &Answer,
        is_safe_to_log: bool,
    ) -> Result<()> {
        let mut deferred = Ok(());
        if self.redactor.mask.is_active() && is_safe_to_log {
            deferred = self.record_deferred(request);
        }
        if let Some(plan) = &answer.plan {
            self.subject.plan = Some(PlanId::from(&*plan.id));
        }
        // The outcome is worth trying even if the entries before it failed.
        let outcome = self.record_outcome(answer);
        deferred.and(outcome)
    }

    pub(super) fn record_outcome(&mut self, answer: &Answer) -> Result<()> {
        let own_error = answer.result.as_ref().err().map(CallError::to_string);
        let outcome = Event::Outcome {
            status: answer.call_status(),
            error: self.error.map(str::to_owned).or(own_error),
            duration: self.started.elapsed(),
        };
        let Some(plan) = self.subject.plan.clone().filter(|_| self.has_committed) else {
            self.buffered.push(self.redactor.event(outcome));
            return self.flush();
        };
        // The plan must learn how it ended, even if these entries fail.
        let flushed = self.flush();
        let mut result = match &answer.result {
            Ok(output) => PlanResult::done(Some(self.redactor.for_reviewer().output(output))),
            Err(error) => PlanResult::failed(self.redactor.text(&error.to_string())),
        };
        result.read_outside_data = answer.read_outside_data;
        let outcome = self.redactor.event(outcome);
        self.store.finish_commit(&plan, &result, Some((&self.subject, &outcome))).and(flushed)
    }

    fn record_deferred(&mut self, request: &Request) -> Result<()> {
        let arguments = self.redactor.mask.hide(&request.arguments);
        let arguments = serde_json::from_str(&arguments).unwrap_or_default();
        self.record(Event::Arguments { arguments })?;
        for event in mem::take(&mut self.deferred) {
            self.record(event)?;
        }
        Ok(())
    }
}
