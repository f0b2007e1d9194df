//! The tables `approval` and `sources`. The sources are kept apart, so a call does not read them.

use rusqlite::{Connection, Transaction, params};

use super::{Fault, checked_record, checksum};
use crate::model::{Approval, Sources};
use crate::store::records;

pub(super) fn select(connection: &Connection) -> Result<Option<Approval>, Fault> {
    let mut select = connection.prepare_cached("SELECT record, hash FROM approval")?;
    let mut rows = select.query([])?;
    let Some(row) = rows.next()? else { return Ok(None) };
    Ok(Some(records::decode_approval(checked_record(row, "the approval")?)?))
}

pub(super) fn select_sources(connection: &Connection) -> Result<Sources, Fault> {
    let mut select = connection.prepare("SELECT source, hash, path FROM sources")?;
    let mut rows = select.query([])?;
    let mut sources = Sources::new();
    while let Some(row) = rows.next()? {
        let source = checked_record(row, "an approved source")?;
        sources.insert(row.get("path")?, source.to_vec());
    }
    Ok(sources)
}

pub(super) fn insert(
    transaction: &Transaction,
    approval: &Approval,
    sources: &[(&str, &[u8])],
) -> Result<(), Fault> {
    let record = records::encode_approval(approval)?;
    transaction
        .execute("INSERT INTO approval VALUES (?, ?)", params![record, checksum(&record)])?;
    let mut insert = transaction.prepare("INSERT INTO sources VALUES (?, ?, ?)")?;
    for (path, source) in sources {
        insert.execute(params![source, checksum(source), path])?;
    }
    Ok(())
}

/// Tells whether there was an approval.
pub(super) fn delete(transaction: &Transaction) -> Result<bool, Fault> {
    transaction.execute("DELETE FROM sources", [])?;
    let deleted = transaction.execute("DELETE FROM approval", [])?;
    Ok(deleted > 0)
}
