//! The table `counted_calls`, of the calls that count against a rate.
//!
//! A counter's calls are numbered, so one look-up finds the call that must be a period old before
//! another may start. No stretch of that length then holds more than the rate allows.

use std::time::Duration;

use super::{Fault, Session};
use crate::model::{Counter, RateExceeded};

pub(super) fn count(
    transaction: &dyn Session,
    counters: &[Counter],
) -> Result<Option<RateExceeded>, Fault> {
    let now = transaction.milliseconds()?;
    transaction.execute("DELETE FROM counted_calls WHERE expires <= ?1", values![now])?;

    let mut exceeded = Vec::new();
    for counter in counters {
        if let Some(wait) = time_to_wait(transaction, counter, now)? {
            exceeded.push(RateExceeded { rate: counter.rate, wait });
        }
    }
    if exceeded.is_empty() {
        for counter in counters {
            let insert = "INSERT INTO counted_calls
                SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3 FROM counted_calls WHERE counter = ?1";
            transaction
                .execute(insert, values![counter.id.as_str(), now, period_after(counter, now)])?;
        }
    }
    Ok(exceeded.into_iter().max_by_key(|exceeded| exceeded.wait))
}

fn time_to_wait(
    transaction: &dyn Session,
    counter: &Counter,
    now: i64,
) -> Result<Option<Duration>, Fault> {
    let query = "SELECT time FROM counted_calls WHERE counter = ?1
        AND number = (SELECT max(number) FROM counted_calls WHERE counter = ?1) - ?2 + 1";
    let calls = i64::from(counter.rate.calls.get());
    let Some(time) = transaction.query_integer(query, values![counter.id.as_str(), calls])? else {
        return Ok(None);
    };
    let wait = period_after(counter, time).saturating_sub(now);
    if wait <= 0 {
        return Ok(None);
    }
    Ok(Some(Duration::from_millis(wait.unsigned_abs())))
}

/// Times are in milliseconds since 1970.
fn period_after(counter: &Counter, time: i64) -> i64 {
    time.saturating_add_unsigned(counter.rate.period.duration().as_secs() * 1000)
}
