//! The tables `approval` and `sources`. The sources are kept apart, so a call does not read them.

use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, Transaction, params};

use super::{Fault, checked_record, checksum};
use crate::model::{Approval, Sources};
use crate::store::records;

/// The approval that was read last. Every call reads the record again, and decoding one of many tools
/// would cost more than the rest of that call.
#[derive(Default)]
pub(super) struct LastApproval(Mutex<Option<Decoded>>);

struct Decoded {
    record: Vec<u8>,
    hash: String,
    approval: Arc<Approval>,
}

pub(super) fn select(
    connection: &Connection,
    last: &LastApproval,
) -> Result<Option<Arc<Approval>>, Fault> {
    let mut select = connection.prepare_cached("SELECT record, hash FROM approval")?;
    let mut rows = select.query([])?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let record = row.get_ref(0)?.as_blob()?;
    let hash = row.get_ref(1)?.as_str()?;

    let mut last = last.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(last) = &*last
        && last.record == record
        && last.hash == hash
    {
        return Ok(Some(Arc::clone(&last.approval)));
    }
    let approval = Arc::new(records::decode_approval(checked_record(row, "the approval")?)?);
    *last = Some(Decoded {
        record: record.to_vec(),
        hash: hash.to_owned(),
        approval: Arc::clone(&approval),
    });
    Ok(Some(approval))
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
