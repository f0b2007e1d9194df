//! The tables `statements`, of the signed approvals that have been logged, and `revoked_serials`.

use rusqlite::{Connection, Transaction, params};

use super::Fault;
use crate::model::HexDigest;

pub(super) fn is_known(connection: &Connection, id: &HexDigest) -> Result<bool, Fault> {
    let mut select = connection.prepare_cached("SELECT 1 FROM statements WHERE id = ?")?;
    Ok(select.exists([id.as_str()])?)
}

/// Tells whether the statement is new.
pub(super) fn insert(
    transaction: &Transaction,
    id: &HexDigest,
    serial: i64,
) -> Result<bool, Fault> {
    let insert = "INSERT OR IGNORE INTO statements VALUES (?, ?)";
    Ok(transaction.execute(insert, params![id.as_str(), serial])? == 1)
}

pub(super) fn newest_serial(connection: &Connection) -> Result<Option<i64>, Fault> {
    Ok(connection.query_row("SELECT max(serial) FROM statements", [], |row| row.get(0))?)
}

pub(super) fn revoked_serial(connection: &Connection) -> Result<Option<i64>, Fault> {
    let mut select = connection.prepare_cached("SELECT max(serial) FROM revoked_serials")?;
    Ok(select.query_row([], |row| row.get(0))?)
}

/// Tells whether this serial was still in force.
pub(super) fn revoke(transaction: &Transaction, serial: i64) -> Result<bool, Fault> {
    if revoked_serial(transaction)? >= Some(serial) {
        return Ok(false);
    }
    transaction.execute("INSERT INTO revoked_serials VALUES (?)", [serial])?;
    Ok(true)
}
