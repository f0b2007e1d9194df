//! Reading, verifying and pruning the audit log of any store.

mod calls;
mod filter;
mod verification;

use std::sync::Arc;

use serde_json::Value;

use super::chain::StoredEntry;
use super::{Direction, Store};
use crate::model::json::visit_members;
use crate::model::{AuditFilter, EntryNumber, Error, EventKind, LogEntry, Result};
pub use calls::LoggedCall;
use filter::Heading;
pub(crate) use verification::Archive;

/// A toolbox's audit log, open for reading.
pub struct AuditLog {
    store: Arc<dyn Store>,
}

/// How far a listing has read, so that another can go on from there. The default has not begun.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogPosition(Option<EntryNumber>);

impl AuditLog {
    /// The kinds of entry.
    pub const EVENTS: &[&str] = EventKind::NAMES;

    pub(crate) fn new(store: Arc<dyn Store>) -> Self {
        Self { store }
    }

    /// Visits the entries that pass a filter, oldest first, until `visit` fails.
    pub fn list<E: From<Error>>(
        &self,
        filter: &AuditFilter,
        visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        self.list_from(&mut LogPosition::default(), filter, visit)
    }

    /// As [`Self::list`], from where an earlier listing ended or failed. The filter's `last` counts only in the first.
    pub fn list_from<E: From<Error>>(
        &self,
        position: &mut LogPosition,
        filter: &AuditFilter,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        // Calls may add entries for as long as these are being listed.
        let Some(end) = self.entries(Direction::Backwards, EntryNumber::MAX).next() else {
            position.0 = Some(0);
            return Ok(());
        };
        let end = end?.number;
        let start = match (position.0, filter.last) {
            (Some(number), _) => number,
            (None, Some(count)) => self.number_before_last(filter, count, end)?,
            (None, None) => 0,
        };

        for entry in self.entries(Direction::Forwards, start) {
            let entry = entry?;
            if entry.number > end {
                break;
            }
            if self.passes(&entry, filter)? {
                visit(self.parse(&entry)?)?;
            }
            position.0 = Some(entry.number);
        }
        position.0 = Some(end);
        Ok(())
    }

    /// The number after which `count` entries pass a filter, up to `end`.
    fn number_before_last(
        &self,
        filter: &AuditFilter,
        count: u32,
        end: EntryNumber,
    ) -> Result<EntryNumber> {
        let mut found = 0;
        for entry in self.entries(Direction::Backwards, end.saturating_add(1)) {
            let entry = entry?;
            if found == count {
                return Ok(entry.number);
            }
            if self.passes(&entry, filter)? {
                found += 1;
            }
        }
        Ok(0)
    }

    /// Reads a page at a time, so that a long log takes little memory and a slow reader holds up
    /// no other user of the store.
    fn entries(
        &self,
        direction: Direction,
        mut beyond: EntryNumber,
    ) -> impl Iterator<Item = Result<StoredEntry>> {
        let mut page = Vec::new().into_iter();
        std::iter::from_fn(move || {
            if page.len() == 0 {
                match self.store.entries(direction, beyond) {
                    Ok(entries) => page = entries.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
            let entry = page.next()?;
            beyond = entry.number;
            Some(Ok(entry))
        })
    }

    fn passes(&self, entry: &StoredEntry, filter: &AuditFilter) -> Result<bool> {
        Ok(Heading::of(entry).map_err(|cause| self.damaged(&cause))?.meets(filter))
    }

    fn parse(&self, stored: &StoredEntry) -> Result<LogEntry> {
        let mut entry = parse_entry(&stored.json).map_err(|cause| self.damaged(&cause))?;
        entry.insert("hash".into(), Value::from(String::from_utf8_lossy(&stored.hash)));
        Ok(entry)
    }

    fn damaged(&self, cause: &serde_json::Error) -> Error {
        Error::DamagedStore { path: self.store.location().to_owned(), cause: cause.to_string() }
    }
}

/// Each member is parsed alone. A call's arguments may be as deep as the parser allows, and the entry
/// around them is one level more.
fn parse_entry(json: &[u8]) -> serde_json::Result<LogEntry> {
    let json = str::from_utf8(json).map_err(serde::de::Error::custom)?;
    let mut members = Vec::new();
    visit_members(json, |name, value| members.push((name, value)))?;
    members
        .into_iter()
        .map(|(name, value)| Ok((name, serde_json::from_str(value.get())?)))
        .collect()
}
