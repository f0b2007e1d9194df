//! Hiding the fields that a caller may not see, and their values wherever else they occur.
//!
//! Invariant: a text is masked whole, before it is cut, so no cut can leave the start of a value.

mod json;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeSet;

use serde_json::Value;
pub(crate) use values::MaskedValues;

use crate::Output;

const MASK: &str = "***";

/// The most that one call's distinct masked values may add up to, since each is searched for.
const MAX_MASKED_BYTES: usize = 4_000_000;

/// The values cannot all be searched for, so nothing that might hold one can be shown.
#[derive(Debug, thiserror::Error)]
#[error("the masked fields of this call hold more than {MAX_MASKED_BYTES} bytes")]
pub(crate) struct TooMuchToMask;

/// A caller's masked fields, and the values that one call has been seen to have in them.
#[derive(Default)]
pub(crate) struct Mask {
    fields: BTreeSet<String>,
    /// In each spelling that is searched for.
    values: BTreeSet<String>,
    bytes: usize,
}

impl Mask {
    pub(crate) fn new(fields: BTreeSet<String>) -> Self {
        Self { fields, ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Notes the masked values of the JSON objects and printed maps in a text.
    pub(crate) fn learn(&mut self, text: &str) {
        let Some(start) = text.find('{').filter(|_| !self.is_empty()) else { return };
        let text = text.get(start..).unwrap_or_default();
        let masked = json::fields(text, &self.fields).into_iter().filter_map(|it| text.get(it));
        for value in masked.flat_map(json::without_keys).filter_map(json::content) {
            if self.bytes > MAX_MASKED_BYTES {
                return;
            }
            if !value.trim().is_empty() && !self.values.contains(&*value) {
                self.bytes += value.len();
                // Printed JSON escapes it, and a host's name is logged in lower case.
                let quoted = Value::from(&*value).to_string();
                let escaped = quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned();
                self.values.extend([escaped, value.to_lowercase(), value.into_owned()]);
            }
        }
    }

    /// The same for a result. A text that is not JSON has no fields.
    pub(crate) fn learn_result(&mut self, (Output::Text(text) | Output::Json(text)): &Output) {
        if !self.is_empty() && json::is_json(text) {
            self.learn(text);
        }
    }

    /// All that has been learnt so far.
    pub(crate) fn values(&self) -> Result<MaskedValues, TooMuchToMask> {
        if self.bytes > MAX_MASKED_BYTES {
            return Err(TooMuchToMask);
        }
        MaskedValues::new(&self.values)
    }

    /// Masks the fields of a result, and removes `values` from the rest. JSON stays valid.
    pub(crate) fn hide(&self, values: &MaskedValues, text: &mut String) {
        if !json::is_json(text) {
            *text = values.remove_from(text);
            return;
        }
        let mut fields = json::fields(text, &self.fields).into_iter().peekable();
        let mut shown = String::new();
        for (start, token) in json::tokens(text) {
            fields.next_if(|field| field.end <= start);
            match fields.peek().filter(|field| field.contains(&start)) {
                Some(field) if field.start == start => shown.extend(["\"", MASK, "\""]),
                Some(_) => {}
                None => shown.push_str(cleaned(token, values).as_deref().unwrap_or(token)),
            }
        }
        *text = shown;
    }
}

/// The string that takes the place of a string or number in which a value recurs.
fn cleaned(token: &str, values: &MaskedValues) -> Option<String> {
    let content = json::content(token)?;
    let cleaned = values.remove_from(&content);
    (cleaned != content).then(|| Value::from(cleaned).to_string())
}
