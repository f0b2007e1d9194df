//! The table `chunks`, of the pieces of large files that plans and the journal refer to.

use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::Fault;
use crate::model::HexDigest;
use crate::store::TIME_TO_FORGET;

/// `now` is in seconds since 1970. A chunk that is there already is only marked as used.
pub(super) fn insert(
    transaction: &Transaction,
    hash: &HexDigest,
    bytes: &[u8],
    now: i64,
) -> Result<(), Fault> {
    let upsert = "INSERT INTO chunks VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET used = ?2";
    transaction.prepare_cached(upsert)?.execute(params![hash.as_str(), now, bytes])?;
    Ok(())
}

pub(super) fn select(connection: &Connection, hash: &HexDigest) -> Result<Vec<u8>, Fault> {
    let mut select = connection.prepare_cached("SELECT bytes FROM chunks WHERE hash = ?")?;
    let found: Option<Vec<u8>> = select.query_row([hash.as_str()], |row| row.get(0)).optional()?;
    match found {
        Some(bytes) if HexDigest::of(&bytes) == *hash => Ok(bytes),
        _ => Err(Fault::Damaged("a piece of a stored file is missing or changed".to_owned())),
    }
}

/// A plan's chunks are added after the plan is, so they are never forgotten before it.
pub(super) fn delete_old(transaction: &Transaction, now: i64) -> Result<(), Fault> {
    let oldest = now.saturating_sub_unsigned(TIME_TO_FORGET.as_secs());
    let delete = "DELETE FROM chunks WHERE used < ? AND NOT EXISTS (SELECT 1 FROM journal)";
    transaction.execute(delete, [oldest])?;
    Ok(())
}
