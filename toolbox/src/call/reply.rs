//! Making an answer fit for its caller: masked first, and then cut.
//!
//! Invariant: every text in an [`Answer`] is bounded, and one that was cut says so.

use crate::model::{Answer, CallError, Output};
use crate::redact::{Mask, Redactor, TooMuchToMask};

/// The most of a result, an error or a log that a caller is given.
const MAX_CHARACTERS: usize = 60_000;

/// Adds to what a tool has printed, until there is more than will be shown.
pub(super) fn print(log: &mut String, text: &str) {
    if log.len() <= MAX_CHARACTERS * char::MAX.len_utf8() {
        log.push_str(text);
    }
}

/// Masks the answer of a call that has ended. It is false if the masked values cannot all be
/// searched for. Then no text of this call can be shown or logged, since any might hold one.
pub(super) fn mask(answer: &mut Answer, mask: &mut Mask) -> bool {
    if !mask.is_active() {
        return true;
    }
    if let Err(too_much) = learn_from_log_and_error(answer, mask) {
        answer.result = Err(CallError::failed(too_much));
        answer.log.clear();
        answer.plan = None;
        return false;
    }

    answer.log = mask.remove_from(&answer.log);
    if let Some(plan) = &mut answer.plan {
        plan.paths = plan.paths.iter().map(|path| mask.remove_from(path)).collect();
    }
    let pending = answer.plan.as_ref().filter(|plan| plan.is_pending);
    match (&mut answer.result, pending) {
        (Ok(output), Some(plan)) => {
            // The id is random, and would be useless if a value happened to occur in it.
            let around_id = output.text().split(&plan.id).map(|part| mask.remove_from(part));
            *output.text_mut() = around_id.collect::<Vec<_>>().join(&plan.id);
        }
        (Ok(output), None) => *output.text_mut() = mask.hide(output.text()),
        (Err(error), _) => *error.text_mut() = mask.remove_from(error.text_mut()),
    }
    true
}

fn learn_from_log_and_error(answer: &Answer, mask: &mut Mask) -> Result<(), TooMuchToMask> {
    mask.learn(&answer.log)?;
    if let Err(error) = &answer.result {
        mask.learn(&error.to_string())?;
    }
    Ok(())
}

pub(super) fn cut(answer: &mut Answer) {
    if cut_text(&mut answer.log) {
        answer.log.push('\n');
    }
    match &mut answer.result {
        Ok(output) => cut_output(output),
        Err(error) => {
            cut_text(error.text_mut());
        }
    }
}

/// Adds the address of a pending plan's page. It comes after the mask and the cut, which could break it.
pub(super) fn link_to_plan(answer: &mut Answer, console_url: &str) {
    if let Some(plan) = answer.plan.as_ref().filter(|plan| plan.is_pending)
        && let Ok(output) = &mut answer.result
    {
        let line = format!("\nA person can decide it at {console_url}/plans/{}", plan.id);
        output.text_mut().push_str(&line);
    }
}

/// An output as a pending plan keeps it, for the caller to be given after the commit.
pub(super) fn to_keep(mut output: Output, redactor: &Redactor) -> Output {
    if redactor.mask.is_active() {
        *output.text_mut() = redactor.mask.hide(output.text());
    }
    cut_output(&mut output);
    redactor.for_reviewer().output(&output)
}

fn cut_output(output: &mut Output) {
    // The start of a JSON value is not JSON.
    if cut_text(output.text_mut()) {
        *output = Output::Text(std::mem::take(output.text_mut()));
    }
}

/// Tells whether there was anything to cut.
fn cut_text(text: &mut String) -> bool {
    let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) else { return false };
    text.truncate(end);
    text.push_str(&format!("\n[cut at {MAX_CHARACTERS} characters]"));
    true
}
