//! Hiding the fields that a caller may not see, and their values wherever else they occur.

use std::collections::BTreeSet;

use serde_json::Value;

use super::finder::{Finder, ShortValues};
use super::{MAX_MASKED_BYTES, PLACEHOLDER, TooMuchToMask, fields, json};

/// A caller's masked fields, and the values that one call has been seen to have in them.
#[derive(Clone, Default)]
pub(crate) struct Mask {
    fields: BTreeSet<String>,
    values: BTreeSet<String>,
    total_bytes: usize,
    finder: Finder,
    /// Whether there are values that the finder lacks.
    is_finder_stale: bool,
}

impl Mask {
    pub(crate) fn new(fields: BTreeSet<String>) -> Self {
        Self { fields, ..Self::default() }
    }

    pub(crate) fn is_active(&self) -> bool {
        !self.fields.is_empty()
    }

    /// Notes the values of the masked fields in a text. Once it has failed, it always fails.
    pub(crate) fn learn(&mut self, text: &str) -> Result<(), TooMuchToMask> {
        if !self.is_active() {
            return Ok(());
        }
        fields::find_values(text, &self.fields, &mut |value| {
            let is_new = !value.trim().is_empty() && !self.values.contains(value);
            if is_new && self.total_bytes <= MAX_MASKED_BYTES {
                self.total_bytes += value.len();
                self.values.insert(value.to_owned());
                self.is_finder_stale = true;
            }
        });
        if self.total_bytes > MAX_MASKED_BYTES {
            return Err(TooMuchToMask);
        }
        if self.is_finder_stale {
            self.finder = Finder::new(&self.values, ShortValues::StandingAlone)?;
            self.is_finder_stale = false;
        }
        Ok(())
    }

    /// Removes the values that have been learnt.
    pub(crate) fn remove_from(&self, text: &str) -> String {
        self.finder.remove_from(text)
    }

    /// Masks the fields of a result, and removes their values from the rest. JSON stays valid.
    pub(crate) fn hide(&self, text: &str) -> String {
        if !json::is_json(text) {
            return self.remove_from(text);
        }
        let without_values = |json: Option<&str>| {
            json::rewrite_scalars(json.unwrap_or_default(), |text| self.remove_from(text))
        };
        let mut shown = String::new();
        let mut copied_up_to = 0;
        for field in json::field_values(text, &self.fields) {
            shown.push_str(&without_values(text.get(copied_up_to..field.start)));
            shown.push_str(&Value::from(PLACEHOLDER).to_string());
            copied_up_to = field.end;
        }
        shown + &without_values(text.get(copied_up_to..))
    }
}
