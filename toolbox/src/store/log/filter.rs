//! The few members of an entry that it is chosen by.

use std::time::SystemTime;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::model::json::visit_members;
use crate::model::{AuditFilter, EntryNumber, HexDigest};
use crate::store::chain::{ChainEnd, StoredEntry};

/// The rest of an entry is passed over, which costs little however large its arguments are.
#[derive(Deserialize)]
pub(super) struct Heading<'a> {
    time: Option<String>,
    event: Option<String>,
    tool: Option<String>,
    caller: Option<String>,
    #[serde(borrow)]
    from: Option<&'a RawValue>,
    removed_through: Option<EntryNumber>,
    last_hash: Option<HexDigest>,
}

impl<'a> Heading<'a> {
    pub(super) fn of(entry: &'a StoredEntry) -> serde_json::Result<Self> {
        serde_json::from_slice(&entry.json)
    }

    /// The filter's `last` is not looked at.
    pub(super) fn meets(&self, filter: &AuditFilter) -> bool {
        let is_as_wanted =
            |wanted: &Option<String>, found: &Option<String>| wanted.is_none() || wanted == found;
        is_as_wanted(&filter.tool, &self.tool)
            && is_as_wanted(&filter.event, &self.event)
            && is_as_wanted(&filter.caller, &self.caller)
            && (filter.from.is_none() || filter.from == self.user())
            && filter.since.is_none_or(|since| !self.is_before(since))
    }

    /// Entries' times all have this form, so they compare as text.
    pub(super) fn is_before(&self, time: SystemTime) -> bool {
        self.time < Some(humantime::format_rfc3339_millis(time).to_string())
    }

    /// If it is a checkpoint, where the part of the chain that it stands for ended.
    pub(super) fn into_removed_end(self) -> Option<ChainEnd> {
        Some(ChainEnd { number: self.removed_through?, hash: self.last_hash? })
    }

    /// An id that is no text is taken as it is written.
    fn user(&self) -> Option<String> {
        let mut id = None;
        // A `from` that is no object has no id.
        _ = visit_members(self.from?.get(), |name, value| {
            if name == "id" {
                id = Some(value.get());
            }
        });
        id.map(|json| serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
    }
}
