//! The table `audit`.

use std::ops::RangeInclusive;

use super::{Fault, Session};
use crate::model::{EntryNumber, Event, HexDigest, Subject};
use crate::store::Direction;
use crate::store::chain::{ChainEnd, StoredEntry};
use crate::store::records::RecordError;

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
        let insert = "INSERT INTO audit VALUES (?1, ?2, ?3)";
        self.transaction.execute(insert, values![end.number, &*json, end.hash.as_str()])?;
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
        page.push(StoredEntry {
            number: row.integer(0)?,
            json: row.bytes_or_empty(1).to_vec(),
            hash: row.bytes_or_empty(2).to_vec(),
        });
    }
    if direction == Direction::Backwards {
        page.reverse();
    }
    Ok(page)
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
