//! The table `audit`.

use std::time::SystemTime;

use rusqlite::{Connection, OptionalExtension, Row, Transaction, params};

use super::Fault;
use crate::model::{AuditFilter, EntryNumber, Event, HexDigest, Subject};
use crate::store::chain::{ChainEnd, StoredEntry};
use crate::store::records::RecordError;

/// A page ends once it holds this much, since one entry can hold megabytes of arguments.
const PAGE_BYTES: usize = 256 << 10;

/// The conditions of an [`AuditFilter`], as the parameters 1 to 5.
const MEETS_FILTER: &str = "(?1 IS NULL OR entry ->> 'tool' = ?1)
    AND (?2 IS NULL OR entry ->> 'event' = ?2)
    AND (?3 IS NULL OR entry ->> 'caller' = ?3)
    AND (?4 IS NULL OR CAST(entry ->> '$.from.id' AS TEXT) = ?4)
    AND (?5 IS NULL OR entry ->> 'time' >= ?5)";

pub(super) fn append(
    transaction: &Transaction,
    time: SystemTime,
    subject: &Subject,
    event: &Event,
) -> Result<EntryNumber, Fault> {
    let end = select_end(transaction)?;
    let (json, end) = end.next_entry(time, subject, event).map_err(RecordError::from)?;
    let mut insert = transaction.prepare_cached("INSERT INTO audit VALUES (?, ?, ?)")?;
    insert.execute(params![end.number, json, end.hash.as_str()])?;
    Ok(end.number)
}

fn select_end(connection: &Connection) -> Result<ChainEnd, Fault> {
    let mut select =
        connection.prepare_cached("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?;
    let last: Option<(_, String)> = select.query_row([], |row| row.try_into()).optional()?;
    Ok(match last {
        Some((number, hash)) => ChainEnd { number, hash: HexDigest::from_hex(hash) },
        None => ChainEnd::of_empty_log(),
    })
}

pub(super) fn select_page(
    connection: &Connection,
    filter: &AuditFilter,
    above: EntryNumber,
) -> Result<Vec<StoredEntry>, Fault> {
    let query = format!(
        "SELECT seq, entry, hash FROM audit WHERE seq > ?6 AND {MEETS_FILTER} ORDER BY seq"
    );
    let AuditFilter { tool, event, caller, from, .. } = filter;
    let mut select = connection.prepare_cached(&query)?;
    let mut rows = select.query(params![tool, event, caller, from, since(filter), above])?;
    let mut page = Vec::new();
    let mut page_bytes = 0;
    while page_bytes < PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        let entry = StoredEntry { number: row.get(0)?, json: bytes(row, 1)?, hash: bytes(row, 2)? };
        page_bytes += size_of::<StoredEntry>() + entry.json.len();
        page.push(entry);
    }
    Ok(page)
}

pub(super) fn select_number_from_end(
    connection: &Connection,
    filter: &AuditFilter,
    later: u32,
) -> Result<Option<EntryNumber>, Fault> {
    let query =
        format!("SELECT seq FROM audit WHERE {MEETS_FILTER} ORDER BY seq DESC LIMIT 1 OFFSET ?6");
    let AuditFilter { tool, event, caller, from, .. } = filter;
    let values = params![tool, event, caller, from, since(filter), later];
    Ok(connection.query_row(&query, values, |row| row.get(0)).optional()?)
}

/// Entries' times all have this form, so they compare as text.
fn since(filter: &AuditFilter) -> Option<String> {
    filter.since.map(|time| humantime::format_rfc3339_millis(time).to_string())
}

/// A value that an edit has turned into a number reads as empty, and so fails verification.
fn bytes(row: &Row, column: usize) -> Result<Vec<u8>, Fault> {
    Ok(row.get_ref(column)?.as_bytes().unwrap_or_default().to_vec())
}
