//! Keeping the values of secrets, and masked values, out of the audit log.
//!
//! A tool that may reveal a secret can put it in a path or a host, and a caller in an argument.
//! Only the value itself is found, not an encoding or a part of it.

use std::cell::RefCell;
use std::cmp::Reverse;

use serde_json::Value;

use crate::mask::MaskedValues;

const CONCEALED: &str = "***";

/// What one call's entries must not hold.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// Longest first, since one may hold another.
    values: Vec<String>,
    /// These become known while the call runs.
    masked: RefCell<Option<MaskedValues>>,
}

impl Secrets {
    pub(crate) fn add(&mut self, value: &str) {
        if !value.is_empty() {
            // A host's name is logged in lower case.
            self.values.extend([value.to_owned(), value.to_lowercase()]);
            self.values.sort_by_key(|secret| Reverse(secret.len()));
        }
    }

    /// Conceals these too, in place of the masked values that were known before.
    pub(crate) fn include(&self, masked: MaskedValues) {
        self.masked.replace(Some(masked));
    }

    /// For what a person reviews. A mask keeps a value from the caller, who could otherwise use it
    /// to hide part of a change.
    pub(crate) fn without_masked(&self) -> Self {
        Self { values: self.values.clone(), masked: RefCell::default() }
    }

    pub(crate) fn conceal(&self, text: &str) -> String {
        let text = self.values.iter().fold(text.to_owned(), |text, it| text.replace(it, CONCEALED));
        self.masked.borrow().iter().fold(text, |text, masked| masked.remove_from(&text))
    }

    fn is_concealed(&self, digits: &str) -> bool {
        self.values.iter().any(|secret| secret == digits)
            || self.masked.borrow().iter().any(|masked| masked.remove_from(digits) != digits)
    }

    /// The parser has bounded the value's depth.
    pub(crate) fn conceal_in(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.conceal(&text).into(),
            Value::Number(number) if self.is_concealed(&number.to_string()) => CONCEALED.into(),
            Value::Array(items) => items.into_iter().map(|item| self.conceal_in(item)).collect(),
            Value::Object(members) => (members.into_iter())
                .map(|(name, value)| (self.conceal(&name), self.conceal_in(value)))
                .collect(),
            other => other,
        }
    }
}
