//! Keeping secrets and masked values out of what is logged and shown.
//!
//! Both are found by one [`Finder`], in the same spellings. They differ in who may see them:
//!
//! | Reader | Secrets | Masked values |
//! |---|---|---|
//! | the audit log | removed | removed |
//! | a person who reviews a plan | removed | shown |
//! | the caller | shown, if the tool may reveal them | removed |
//!
//! Invariant: a text is redacted whole, before it is cut, so no cut can leave the start of a value.

mod csv;
mod fields;
mod finder;
mod json;
mod mask;
#[cfg(test)]
mod tests;

use finder::{Finder, ShortValues};
pub(crate) use mask::Mask;
use serde_json::Value;

use crate::model::{ChangeAction, Event, Output};

/// What takes the place of a value.
pub(crate) const PLACEHOLDER: &str = "***";

/// The most that one call's distinct masked values may add up to, since each is searched for.
const MAX_MASKED_BYTES: usize = 4_000_000;

/// The values cannot all be searched for, so nothing that might hold one can be shown.
#[derive(Debug, thiserror::Error)]
#[error(
    "the masked fields of this call hold more than {MAX_MASKED_BYTES} bytes, or too many that need escaping"
)]
pub(crate) struct TooMuchToMask;

/// What one call's audit entries must not hold. The default removes nothing.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    secrets: Finder,
    /// It learns more values while the call runs.
    pub(crate) mask: Mask,
}

impl Redactor {
    /// Sets the secrets. A tool that may reveal one can put it in a path or a host's name, and a
    /// caller can put one in an argument.
    pub(crate) fn set_secrets(&mut self, values: &[String]) -> Result<(), TooMuchToMask> {
        self.secrets = Finder::new(values, ShortValues::Anywhere)?;
        Ok(())
    }

    /// The redactor for what a person reviews. A caller knows where masked values are, and could
    /// otherwise use one to hide part of a change from that person.
    pub(crate) fn for_reviewer(&self) -> Self {
        Self { secrets: self.secrets.clone(), mask: Mask::default() }
    }

    pub(crate) fn text(&self, text: &str) -> String {
        self.mask.remove_from(&self.secrets.remove_from(text))
    }

    /// Redacts strings, keys and numbers. The JSON parser has bounded the depth of the recursion.
    pub(crate) fn json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => Value::String(self.text(&text)),
            Value::Number(number) => {
                let digits = number.to_string();
                if self.text(&digits) == digits { number.into() } else { PLACEHOLDER.into() }
            }
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => {
                let members = members.into_iter();
                members.map(|(name, value)| (self.text(&name), self.json(value))).collect()
            }
            Value::Null | Value::Bool(_) => value,
        }
    }

    /// Redacts a result. JSON stays valid, and its numbers keep their digits.
    pub(crate) fn output(&self, output: &Output) -> Output {
        match output {
            Output::Text(text) => Output::Text(self.text(text)),
            Output::Json(json) => Output::Json(json::rewrite_scalars(json, |text| self.text(text))),
        }
    }

    /// Redacts each part of an event that a tool or a caller can choose.
    pub(crate) fn event(&self, event: Event) -> Event {
        match event {
            Event::Refusal { reason } => Event::Refusal { reason: self.text(&reason) },
            Event::Call { arguments, no_kernel_wall } => {
                Event::Call { arguments: self.json(arguments), no_kernel_wall }
            }
            Event::Arguments { arguments } => Event::Arguments { arguments: self.json(arguments) },
            Event::Use { capability } => Event::Use { capability: self.text(&capability) },
            Event::Denial { capability } => Event::Denial { capability: self.text(&capability) },
            Event::Change { action, target } => {
                let action = match action {
                    ChangeAction::Step(step) => ChangeAction::Step(self.text(&step)),
                    fixed_word => fixed_word,
                };
                Event::Change { action, target: self.text(&target) }
            }
            Event::Flow { outcome, action, target, mut reads } => {
                for read in &mut reads {
                    read.what = self.text(&read.what);
                }
                Event::Flow {
                    outcome,
                    action: self.text(&action),
                    target: self.text(&target),
                    reads,
                }
            }
            Event::Recovery { skipped, error } => Event::Recovery {
                skipped: skipped.iter().map(|path| self.text(path)).collect(),
                error: error.map(|error| self.text(&error)),
            },
            Event::Outcome { status, error, duration } => {
                Event::Outcome { status, error: error.map(|error| self.text(&error)), duration }
            }
            Event::Approval { .. }
            | Event::Statement { .. }
            | Event::Revocation { .. }
            | Event::Commit { .. }
            | Event::Rejection { .. }
            | Event::Checkpoint { .. }
            | Event::Undo { .. } => event,
        }
    }
}
