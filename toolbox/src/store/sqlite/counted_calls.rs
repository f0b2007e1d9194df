//! The table `counted_calls`, of the calls that count against a rate.
//!
//! A counter's calls are numbered, so one look-up finds the call that must be a period old before
//! another may start. No stretch of that length then holds more than the rate allows.

use std::time::{Duration, SystemTime};

use rusqlite::{OptionalExtension, Transaction, params};

use super::Fault;
use crate::model::{Counter, RateExceeded};

pub(super) fn count(
    transaction: &Transaction,
    counters: &[Counter],
    now: SystemTime,
) -> Result<Option<RateExceeded>, Fault> {
    let now = milliseconds(now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default());
    transaction.prepare_cached("DELETE FROM counted_calls WHERE expires <= ?")?.execute([now])?;

    let mut exceeded = Vec::new();
    for counter in counters {
        if let Some(wait) = time_to_wait(transaction, counter, now)? {
            exceeded.push(RateExceeded { rate: counter.rate, wait });
        }
    }
    if exceeded.is_empty() {
        for counter in counters {
            insert(transaction, counter, now)?;
        }
    }
    Ok(exceeded.into_iter().max_by_key(|exceeded| exceeded.wait))
}

fn time_to_wait(
    transaction: &Transaction,
    Counter { id, rate }: &Counter,
    now: i64,
) -> Result<Option<Duration>, Fault> {
    let mut select = transaction.prepare_cached(
        "SELECT time FROM counted_calls WHERE counter = ?1
         AND number = (SELECT max(number) FROM counted_calls WHERE counter = ?1) - ?2 + 1",
    )?;
    let time: Option<i64> =
        select.query_row(params![id.as_str(), rate.calls.get()], |row| row.get(0)).optional()?;
    let Some(time) = time else { return Ok(None) };

    let wait = time.saturating_add(milliseconds(rate.period.duration())).saturating_sub(now);
    if wait <= 0 {
        return Ok(None);
    }
    Ok(Some(Duration::from_millis(wait.unsigned_abs())))
}

fn insert(
    transaction: &Transaction,
    Counter { id, rate }: &Counter,
    now: i64,
) -> Result<(), Fault> {
    let mut insert = transaction.prepare_cached(
        "INSERT INTO counted_calls
         SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3 FROM counted_calls WHERE counter = ?1",
    )?;
    let expires = now.saturating_add(milliseconds(rate.period.duration()));
    insert.execute(params![id.as_str(), now, expires])?;
    Ok(())
}

fn milliseconds(time: Duration) -> i64 {
    time.as_millis().try_into().unwrap_or(i64::MAX)
}
