//! The tables `statements`, of the signed approvals that have been logged, and `revoked_serials`.

use super::{Fault, Session};
use crate::model::HexDigest;

pub(super) fn is_known(session: &dyn Session, id: &HexDigest) -> Result<bool, Fault> {
    session.exists("SELECT 1 FROM statements WHERE id = ?1", values![id.as_str()])
}

/// Tells whether the statement is new.
pub(super) fn insert(
    transaction: &dyn Session,
    id: &HexDigest,
    serial: i64,
) -> Result<bool, Fault> {
    let insert = "INSERT INTO statements VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    Ok(transaction.execute(insert, values![id.as_str(), serial])? == 1)
}

pub(super) fn newest_serial(session: &dyn Session) -> Result<Option<i64>, Fault> {
    session.query_integer("SELECT max(serial) FROM statements", &[])
}

pub(super) fn revoked_serial(session: &dyn Session) -> Result<Option<i64>, Fault> {
    session.query_integer("SELECT max(serial) FROM revoked_serials", &[])
}

/// Tells whether this serial was still in force.
pub(super) fn revoke(transaction: &dyn Session, serial: i64) -> Result<bool, Fault> {
    if revoked_serial(transaction)? >= Some(serial) {
        return Ok(false);
    }
    transaction.execute("INSERT INTO revoked_serials VALUES (?1)", values![serial])?;
    Ok(true)
}
