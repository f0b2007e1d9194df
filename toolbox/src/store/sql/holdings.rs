//! The table `holdings`, of the private data that each conversation has read.
//!
//! Times are in milliseconds since 1970.

use std::time::{Duration, SystemTime};

use super::{Fault, Session};
use crate::model::{Conversation, PrivateRead};

/// A read that is repeated within this many milliseconds keeps its time, and so needs no write.
const PRECISION: i64 = 60_000;

/// The most reads that a plan or an entry of the log lists.
const MAX_LISTED: i64 = 20;

pub(super) fn is_recent(
    session: &dyn Session,
    conversation: &Conversation,
    what: &str,
    tool: &str,
) -> Result<bool, Fault> {
    let query = "SELECT time FROM holdings WHERE conversation = ?1 AND what = ?2 AND tool = ?3";
    match session.query_integer(query, values![conversation.0.as_str(), what, tool])? {
        Some(time) => Ok(session.milliseconds()?.saturating_sub(time) < PRECISION),
        None => Ok(false),
    }
}

pub(super) fn insert(
    transaction: &dyn Session,
    conversation: &Conversation,
    what: &str,
    tool: &str,
) -> Result<(), Fault> {
    let insert = "INSERT INTO holdings VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT (conversation, what, tool) DO UPDATE SET time = excluded.time";
    let now = transaction.milliseconds()?;
    transaction.execute(insert, values![conversation.0.as_str(), what, tool, now])?;
    Ok(())
}

pub(super) fn select(
    session: &dyn Session,
    conversation: &Conversation,
) -> Result<Vec<PrivateRead>, Fault> {
    let query = "SELECT what, tool, time FROM holdings WHERE conversation = ?1
        ORDER BY time DESC, what, tool LIMIT ?2";
    let mut reads = Vec::new();
    for row in session.query(query, values![conversation.0.as_str(), MAX_LISTED])? {
        reads.push(PrivateRead {
            what: row.text(0)?.to_owned(),
            tool: row.text(1)?.to_owned(),
            time: spell_time(row.integer(2)?)?,
        });
    }
    Ok(reads)
}

pub(super) fn delete_old(transaction: &dyn Session, before: SystemTime) -> Result<usize, Fault> {
    let before = before.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis();
    let before = i64::try_from(before).unwrap_or(i64::MAX);
    transaction.execute("DELETE FROM holdings WHERE time < ?1", values![before])
}

fn spell_time(milliseconds: i64) -> Result<String, Fault> {
    /// The start of the year 10000, which RFC 3339 cannot write.
    const END: i64 = 253_402_300_800_000;
    if !(0..END).contains(&milliseconds) {
        return Err(Fault::Damaged("the time of a private read has been replaced".to_owned()));
    }
    let time = SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds.unsigned_abs());
    Ok(humantime::format_rfc3339_seconds(time).to_string())
}
