//! The table `journal`, which has one row while a call's writes are being made.

use rusqlite::{Connection, Transaction, params};

use super::{Fault, checked_record, checksum};
use crate::model::{Revision, Subject};
use crate::store::records;

pub(super) fn insert(
    transaction: &Transaction,
    subject: &Subject,
    revision: &Revision,
) -> Result<(), Fault> {
    let record = records::encode_journal(subject, revision)?;
    transaction.execute("INSERT INTO journal VALUES (?, ?)", params![record, checksum(&record)])?;
    Ok(())
}

pub(super) fn exists(connection: &Connection) -> Result<bool, Fault> {
    Ok(connection.prepare_cached("SELECT 1 FROM journal")?.exists([])?)
}

pub(super) fn select(connection: &Connection) -> Result<Option<(Subject, Revision)>, Fault> {
    let mut select = connection.prepare_cached("SELECT record, hash FROM journal")?;
    let mut rows = select.query([])?;
    let Some(row) = rows.next()? else { return Ok(None) };
    Ok(Some(records::decode_journal(checked_record(row, "the journal")?)?))
}

pub(super) fn delete(transaction: &Transaction) -> Result<(), Fault> {
    transaction.execute("DELETE FROM journal", [])?;
    Ok(())
}
