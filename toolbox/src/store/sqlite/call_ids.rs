//! The table `call_ids`, of recent remote calls.

use std::time::Duration;

use rusqlite::{Transaction, params};

use super::Fault;
use crate::model::HexDigest;

/// Tells whether the id is new. `now` is in seconds since 1970.
pub(super) fn claim(
    transaction: &Transaction,
    id: &str,
    now: i64,
    lifetime: Duration,
) -> Result<bool, Fault> {
    let oldest = now.saturating_sub_unsigned(lifetime.as_secs());
    transaction.prepare_cached("DELETE FROM call_ids WHERE seen < ?")?.execute([oldest])?;

    // A hash keeps the row small, however long the sender's id is.
    let hash = HexDigest::of(id);
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO call_ids VALUES (?, ?)")?;
    let inserted = insert.execute(params![hash.as_str(), now])?;
    Ok(inserted == 1)
}

pub(super) fn release(transaction: &Transaction, id: &str) -> Result<(), Fault> {
    transaction.execute("DELETE FROM call_ids WHERE hash = ?", [HexDigest::of(id).as_str()])?;
    Ok(())
}
