//! The table `audit`.

use std::ops::RangeInclusive;

use super::{Fault, Row, Session};
use crate::model::{EntryNumber, Event, HexDigest, Subject};
use crate::store::Direction;
use crate::store::chain::{ChainEnd, StoredEntry};
use crate::store::records::{Keys, RecordError};

/// A page ends once it holds this much, since one entry can hold megabytes of arguments.
const PAGE_BYTES: i64 = 256 << 10;

/// Appends to the chain, within one transaction.
pub(super) struct Appender<'a> {
    transaction: &'a dyn Session,
    end: ChainEnd,
}

impl<'a> Appender<'a> {
    pub(super) fn new(transaction: &'a dyn Session) -> Result<Self, Fault> {
        let last =
            transaction.query_one("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1", &[])?;
        let end = match last {
            Some(row) => {
                ChainEnd { number: row.integer(0)?, hash: HexDigest::from_hex(row.text(1)?) }
            }
            None => ChainEnd::of_empty_log(),
        };
        Ok(Self { transaction, end })
    }

    pub(super) fn append(
        &mut self,
        subject: &Subject,
        event: &Event,
    ) -> Result<EntryNumber, Fault> {
        let time = self.transaction.now()?;
        let (json, end) = self.end.next_entry(time, subject, event).map_err(RecordError::from)?;

        // Only the first entry of a call is listed, so the others are spared the indexes for that.
        let head = if subject.call.is_none() { Some(end.number) } else { None };
        let keys = if head.is_some() { Keys::of_subject(subject) } else { Keys::default() };
        let row = values![
            end.number,
            &*json,
            end.hash.as_str(),
            subject.call,
            head,
            keys.caller.as_deref(),
            keys.tool.as_deref(),
            keys.user.as_deref()
        ];
        self.transaction
            .execute("INSERT INTO audit VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", row)?;
        self.end = end;
        Ok(self.end.number)
    }
}

pub(super) fn select_page(
    session: &dyn Session,
    direction: Direction,
    beyond: EntryNumber,
) -> Result<Vec<StoredEntry>, Fault> {
    let Some(numbers) = next_page(session, direction, beyond)? else { return Ok(Vec::new()) };
    let query = "SELECT seq, entry, hash FROM audit WHERE seq BETWEEN ?1 AND ?2 ORDER BY seq";
    let mut page = Vec::new();
    for row in session.query(query, values![*numbers.start(), *numbers.end()])? {
        page.push(stored_entry(&row)?);
    }
    if direction == Direction::Backwards {
        page.reverse();
    }
    Ok(page)
}

/// The entry of this number and those that follow from it, in order.
pub(super) fn select_call(
    session: &dyn Session,
    head: EntryNumber,
) -> Result<Vec<StoredEntry>, Fault> {
    let query = "SELECT seq, entry, hash FROM audit WHERE seq = ?1 \
                 UNION ALL SELECT seq, entry, hash FROM audit WHERE call_seq = ?1 ORDER BY 1";
    session.query(query, values![head])?.iter().map(stored_entry).collect()
}

fn stored_entry(row: &Row) -> Result<StoredEntry, Fault> {
    Ok(StoredEntry {
        number: row.integer(0)?,
        json: row.bytes_or_empty(1).to_vec(),
        hash: row.bytes_or_empty(2).to_vec(),
    })
}

/// The numbers of the entries that fill a page, found without reading them.
fn next_page(
    session: &dyn Session,
    direction: Direction,
    beyond: EntryNumber,
) -> Result<Option<RangeInclusive<EntryNumber>>, Fault> {
    let query = match direction {
        Direction::Forwards => {
            "SELECT seq, octet_length(entry) FROM audit WHERE seq > ?1 ORDER BY seq LIMIT 500"
        }
        Direction::Backwards => {
            "SELECT seq, octet_length(entry) FROM audit WHERE seq < ?1 ORDER BY seq DESC LIMIT 500"
        }
    };
    let sizes = session.query(query, values![beyond])?;
    let Some(first) = sizes.first() else { return Ok(None) };
    let first = first.integer(0)?;

    let mut last = first;
    let mut bytes = 0;
    for row in &sizes {
        last = row.integer(0)?;
        bytes += row.integer(1)?;
        if bytes >= PAGE_BYTES {
            break;
        }
    }
    Ok(Some(first.min(last)..=first.max(last)))
}

/// Tells how many there were.
pub(super) fn delete_through(transaction: &dyn Session, last: EntryNumber) -> Result<usize, Fault> {
    transaction.execute("DELETE FROM audit WHERE seq <= ?1", values![last])
}
