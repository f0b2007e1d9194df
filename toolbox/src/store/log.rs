//! Reading and verifying the audit log of any store.

use std::sync::Arc;

use serde_json::Value;

use super::Store;
use super::chain::{ChainEnd, StoredEntry};
use crate::model::json::visit_members;
use crate::model::{AuditFilter, EntryNumber, Error, EventKind, LogEntry, Result, Verdict};

/// A toolbox's audit log, open for reading.
pub struct AuditLog {
    store: Arc<dyn Store>,
}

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
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut above = 0;
        let mut most = usize::MAX;
        if let Some(last) = filter.last {
            above = self.store.number_from_end(filter, last)?.unwrap_or(0);
            // Calls may add entries while these are being listed.
            most = last as usize;
        }
        for entry in self.entries(filter, above).take(most) {
            visit(self.parse(&entry?)?)?;
        }
        Ok(())
    }

    /// Follows the whole chain. `expected` is a last hash from an earlier verdict.
    pub fn verify(&self, expected: Option<&str>) -> Result<Verdict> {
        let is_expected = |end: &ChainEnd| expected.is_none_or(|hash| end.hash.matches_typed(hash));
        let mut end = ChainEnd::of_empty_log();
        let mut has_expected = is_expected(&end);
        // From the lowest number, so that an entry which was slipped in before the first is seen.
        for entry in self.entries(&AuditFilter::default(), EntryNumber::MIN) {
            let entry = entry?;
            end = end.followed_by(&entry.json);
            if entry.number != end.number {
                return Ok(Verdict::Missing(end.number));
            }
            if entry.hash != end.hash.as_str().as_bytes() {
                return Ok(Verdict::Edited(end.number));
            }
            has_expected |= is_expected(&end);
        }
        if !has_expected {
            return Ok(Verdict::CutOrRewritten);
        }
        Ok(Verdict::Intact { entries: end.number, hash: end.hash.to_string() })
    }

    /// Reads a page at a time, so that a long log takes little memory and a slow reader holds up
    /// no other user of the store.
    fn entries(
        &self,
        filter: &AuditFilter,
        mut above: EntryNumber,
    ) -> impl Iterator<Item = Result<StoredEntry>> {
        let mut page = Vec::new().into_iter();
        std::iter::from_fn(move || {
            if page.len() == 0 {
                match self.store.entries(filter, above) {
                    Ok(entries) => page = entries.into_iter(),
                    Err(error) => return Some(Err(error)),
                }
            }
            let entry = page.next()?;
            above = entry.number;
            Some(Ok(entry))
        })
    }

    fn parse(&self, stored: &StoredEntry) -> Result<LogEntry> {
        let mut entry = parse_entry(&stored.json).map_err(|cause| Error::DamagedStore {
            path: self.store.location().to_owned(),
            cause: cause.to_string(),
        })?;
        entry.insert("hash".into(), Value::from(String::from_utf8_lossy(&stored.hash)));
        Ok(entry)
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
