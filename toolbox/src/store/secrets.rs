//! Keeping the values of secrets out of the audit log.
//!
//! A tool that may reveal a secret can put it in a path or a host, and a caller in an argument.
//! Only the value itself is found, not an encoding or a part of it.

use std::cmp::Reverse;

use serde_json::Value;

const CONCEALED: &str = "***";

/// The values of one call's secrets, longest first, since one may hold another.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add(&mut self, value: &str) {
        if !value.is_empty() {
            // A host's name is logged in lower case.
            self.0.extend([value.to_owned(), value.to_lowercase()]);
            self.0.sort_by_key(|secret| Reverse(secret.len()));
        }
    }

    pub(crate) fn conceal(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, CONCEALED))
    }

    /// The parser has bounded the value's depth.
    pub(crate) fn conceal_in(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.conceal(&text).into(),
            Value::Number(number) if self.0.contains(&number.to_string()) => CONCEALED.into(),
            Value::Array(items) => items.into_iter().map(|item| self.conceal_in(item)).collect(),
            Value::Object(members) => (members.into_iter())
                .map(|(name, value)| (self.conceal(&name), self.conceal_in(value)))
                .collect(),
            other => other,
        }
    }
}
