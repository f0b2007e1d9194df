//! The tables `notices`, of those that wait to be delivered, and `readiness`, of what the last notice
//! about the toolbox said.
//!
//! Times are in milliseconds since 1970.

use std::io;
use std::time::Duration;

use super::{Fault, Session};
use crate::model::{DueNotice, Readiness};
use crate::store::TIME_TO_DELIVER;
use crate::store::records::{self, NoticeRecord, RecordError};

/// A notice is kept whether or not a server delivers any, so this also forgets those that are too old.
pub(super) fn insert(transaction: &dyn Session, notice: &NoticeRecord) -> Result<(), Fault> {
    let now = transaction.milliseconds()?;
    transaction.execute("DELETE FROM notices WHERE made < ?1", values![oldest(now)])?;

    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(io::Error::other)?;
    let id = format!("msg_{:032x}", u128::from_le_bytes(random));
    let body = notice.body(transaction.now()?).map_err(RecordError::from)?;
    transaction
        .execute("INSERT INTO notices VALUES (?1, ?2, ?3, ?3, 0)", values![&*id, &*body, now])?;
    Ok(())
}

/// Keeps a notice, unless the last one said the same. Every replica reports what it sees.
pub(super) fn note_readiness(
    transaction: &dyn Session,
    readiness: &Readiness,
) -> Result<(), Fault> {
    let summary = records::readiness_summary(readiness);
    if transaction.exists("SELECT 1 FROM readiness WHERE summary = ?1", values![&*summary])? {
        return Ok(());
    }
    transaction.execute("DELETE FROM readiness", &[])?;
    transaction.execute("INSERT INTO readiness VALUES (?1)", values![&*summary])?;
    insert(transaction, &records::readiness_notice(readiness))
}

pub(super) fn is_any_due(session: &dyn Session) -> Result<bool, Fault> {
    let now = session.milliseconds()?;
    session.exists(
        "SELECT 1 FROM notices WHERE due <= ?1 AND made >= ?2 LIMIT 1",
        values![now, oldest(now)],
    )
}

pub(super) fn take_due(
    transaction: &dyn Session,
    most: u32,
    lease: Duration,
) -> Result<Vec<DueNotice>, Fault> {
    let now = transaction.milliseconds()?;
    let query = "SELECT id, body, failures FROM notices WHERE due <= ?1 AND made >= ?2
        ORDER BY due, rowid LIMIT ?3";
    let mut due = Vec::new();
    for row in transaction.query(query, values![now, oldest(now), i64::from(most)])? {
        let notice = DueNotice {
            id: row.text(0)?.to_owned(),
            body: row.text(1)?.to_owned(),
            failures: row.integer(2)?.try_into().unwrap_or(u32::MAX),
        };
        postpone(transaction, &notice, lease)?;
        due.push(notice);
    }
    Ok(due)
}

pub(super) fn postpone(
    transaction: &dyn Session,
    notice: &DueNotice,
    by: Duration,
) -> Result<(), Fault> {
    let due = transaction.milliseconds()?.saturating_add(milliseconds(by));
    let update = "UPDATE notices SET due = ?2, failures = ?3 WHERE id = ?1";
    transaction.execute(update, values![&*notice.id, due, i64::from(notice.failures)])?;
    Ok(())
}

pub(super) fn delete(transaction: &dyn Session, notice: &DueNotice) -> Result<(), Fault> {
    transaction.execute("DELETE FROM notices WHERE id = ?1", values![&*notice.id])?;
    Ok(())
}

fn oldest(now: i64) -> i64 {
    now.saturating_sub(milliseconds(TIME_TO_DELIVER))
}

fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
