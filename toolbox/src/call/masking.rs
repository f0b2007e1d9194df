//! Masking all that one call leaves behind.
//!
//! Invariant: most masked values are known only once there is a result. So under a mask, what may
//! hold one and need not be logged beforehand, the arguments and the uses, is logged at the end.

use serde_json::Value;
use synsema_runtime::Event as Heard;

use super::answer::Trace;
use super::{Call, CallError, Output, PlanReceipt};
use crate::Caller;
use crate::mask::{Mask, MaskedValues};
use crate::store::{Event, Store, Subject};

/// One call's mask. That of a caller with no masked fields does nothing.
#[derive(Default)]
pub(super) struct Masking {
    mask: Mask,
    /// The uses and denials that are not logged yet.
    held: Vec<Heard>,
}

impl Masking {
    /// A masked field of the arguments or the ctx is known from the start.
    pub(super) fn new(caller: &Caller, call: &Call, subject: &Subject) -> Result<Self, CallError> {
        let mut masking = Self { mask: Mask::new(caller.mask.clone()), held: Vec::new() };
        if masking.is_active() {
            masking.mask.learn(&call.arguments);
            masking.mask.learn(&call.ctx);
            masking.share(subject)?;
        }
        Ok(masking)
    }

    pub(super) fn is_active(&self) -> bool {
        !self.mask.is_empty()
    }

    /// Gives the event back, unless its entry can wait for the end of the call.
    pub(super) fn hold(&mut self, event: Heard) -> Option<Heard> {
        if self.is_active() && matches!(event, Heard::Used(_) | Heard::Denied(_)) {
            self.held.push(event);
            return None;
        }
        Some(event)
    }

    /// Comes before the call's writes, whose paths are logged.
    pub(super) fn learn(&mut self, output: &Output, subject: &Subject) -> Result<(), CallError> {
        if self.is_active() {
            self.mask.learn_result(output);
            self.share(subject)?;
        }
        Ok(())
    }

    /// Keeps the values that are known by now out of the subject's entries.
    fn share(&self, subject: &Subject) -> Result<MaskedValues, CallError> {
        let values = self.mask.values().map_err(CallError::failed)?;
        subject.secrets.include(values.clone());
        Ok(values)
    }

    /// Logs what was held back.
    fn record(
        &self,
        values: &MaskedValues,
        arguments: &str,
        store: &Store,
        subject: &Subject,
    ) -> Result<(), crate::Error> {
        let mut arguments = arguments.to_owned();
        self.mask.hide(values, &mut arguments);
        let arguments: Value = serde_json::from_str(&arguments).unwrap_or_default();
        let arguments = &subject.secrets.conceal_in(arguments);
        store.record(subject, &Event::Arguments { arguments })?;
        self.held.iter().try_for_each(|heard| {
            let event = match heard {
                Heard::Used(used) => Event::Use { capability: &subject.secrets.conceal(used) },
                Heard::Denied(used) => Event::Denial { capability: &subject.secrets.conceal(used) },
                _ => return Ok(()),
            };
            store.record(subject, &event).map(drop)
        })
    }
}

/// Masks the answer of a call that has ended, and logs what was held back.
pub(super) fn finish(
    result: &mut Result<Output, CallError>,
    trace: &mut Trace,
    call: &Call,
    store: &Store,
    subject: &Subject,
) -> Result<(), crate::Error> {
    let Trace { masking, log, plan, .. } = trace;
    if !masking.is_active() {
        return Ok(());
    }
    masking.mask.learn(log);
    if let Err(error) = result {
        masking.mask.learn(error.text_mut());
    }
    let values = match masking.share(subject) {
        Ok(values) => values,
        Err(too_much) => {
            // No text of this call can be shown or logged, since any might hold a value.
            (*result, *log, *plan) = (Err(too_much), String::new(), None);
            return Ok(());
        }
    };
    *log = values.remove_from(log);
    for path in plan.iter_mut().flat_map(|plan| &mut plan.paths) {
        *path = values.remove_from(path);
    }
    let pending = plan.as_ref().filter(|plan| plan.is_pending);
    match (result, pending) {
        // The id is random, and would be useless if a value happened to occur in it.
        (Ok(Output::Text(text)), Some(PlanReceipt { id, .. })) => {
            *text = Vec::from_iter(text.split(id).map(|it| values.remove_from(it))).join(id);
        }
        (Ok(Output::Text(text) | Output::Json(text)), _) => masking.mask.hide(&values, text),
        (Err(error), _) => *error.text_mut() = values.remove_from(error.text_mut()),
    }
    masking.record(&values, &call.arguments, store, subject)
}
