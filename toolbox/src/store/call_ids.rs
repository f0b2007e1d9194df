//! The ids of recent remote calls.
//!
//! Invariant: of all who claim one id, in any threads and processes, exactly one is told it is new.

use rusqlite::params;

use super::{Store, sha256};
use crate::error::Result;

impl Store {
    /// Records an id, and tells whether it is new. Those over `lifetime` seconds old are forgotten.
    pub(crate) fn claim_call_id(&self, id: &str, now: i64, lifetime: i64) -> Result<bool> {
        self.write(|transaction| {
            transaction.execute("DELETE FROM call_ids WHERE seen < ?", [now - lifetime])?;
            // A hash keeps the row small, however long the sender's id is.
            let row = params![sha256(id), now];
            Ok(transaction.execute("INSERT OR IGNORE INTO call_ids VALUES (?, ?)", row)? == 1)
        })
    }
}
