//! The hash chain of the audit log.
//!
//! Invariant: entries are only ever appended, numbered from 1 with no gap. Each one's hash covers
//! the hash before it and its own stored text, so appending needs the last entry alone.

use std::time::SystemTime;

use super::records;
use crate::model::{EntryNumber, Event, HexDigest, Subject};

/// An entry exactly as a store has it. Its parts are bytes, because an edit may have left anything.
pub(crate) struct StoredEntry {
    pub(crate) number: EntryNumber,
    pub(crate) json: Vec<u8>,
    pub(crate) hash: Vec<u8>,
}

/// The last entry of a chain.
#[derive(Clone)]
pub(super) struct ChainEnd {
    pub(super) number: EntryNumber,
    pub(super) hash: HexDigest,
}

impl ChainEnd {
    pub(super) fn of_empty_log() -> Self {
        Self { number: 0, hash: HexDigest::from_hex("0".repeat(64)) }
    }

    /// The end of the chain once an entry with this text has been appended.
    pub(super) fn followed_by(&self, json: &[u8]) -> Self {
        Self {
            number: self.number.saturating_add(1),
            hash: HexDigest::of([self.hash.as_str().as_bytes(), json].concat()),
        }
    }

    /// The text of the next entry, and the end of the chain with it.
    pub(super) fn next_entry(
        &self,
        time: SystemTime,
        subject: &Subject,
        event: &Event,
    ) -> serde_json::Result<(String, Self)> {
        let json = records::entry_json(self.number.saturating_add(1), time, subject, event)?;
        let end = self.followed_by(json.as_bytes());
        Ok((json, end))
    }
}
