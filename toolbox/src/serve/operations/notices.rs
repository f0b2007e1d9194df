//! Delivering the store's notices, and keeping those that no operation causes.
//!
//! Invariant: a notice is forgotten only once its receiver has taken it, or after a day. So it arrives at least
//! once, and may arrive twice.

use std::time::Duration;
use std::{io, thread};

use super::webhook::{self, Webhook};
use super::{OperatorLog, Running};
use crate::model::{DueNotice, Readiness, Result};
use crate::toolbox::Calls;

const DELIVERY_INTERVAL: Duration = Duration::from_millis(200);
const WATCH_INTERVAL: Duration = Duration::from_millis(500);

/// How many are posted side by side.
const BATCH: u32 = 16;

/// A notice whose sender dies is sent again after this.
const LEASE: Duration = webhook::MAX_TIME.saturating_add(Duration::from_secs(2));

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_mins(10);

pub(super) fn start(
    webhook: Webhook,
    calls: &Calls,
    log: &OperatorLog,
    running: &Running,
) -> io::Result<()> {
    let courier = Courier { webhook, calls: calls.clone(), log: log.clone() };
    repeat(DELIVERY_INTERVAL, running, log, move || courier.deliver_all_due())?;

    let calls = calls.clone();
    let mut last_seen = None;
    repeat(WATCH_INTERVAL, running, log, move || watch(&calls, &mut last_seen))
}

/// Runs a job on a thread, again and again, until the server stops.
fn repeat(
    interval: Duration,
    running: &Running,
    log: &OperatorLog,
    mut job: impl FnMut() -> Result<()> + Send + 'static,
) -> io::Result<()> {
    let running = running.clone();
    let log = log.clone();
    thread::Builder::new().spawn(move || {
        let mut was_failing = false;
        while running.has_changed().is_ok() {
            let outcome = job();
            // An outage of the store is told once, and not at each attempt.
            if let Err(fault) = &outcome
                && !was_failing
            {
                log.tell(format!("warning: notices are held up: {fault}"));
            }
            was_failing = outcome.is_err();
            thread::sleep(interval);
        }
    })?;
    Ok(())
}

/// Only a change is reported, so two replicas with different files do not take turns to contradict each other.
fn watch(calls: &Calls, last_seen: &mut Option<Readiness>) -> Result<()> {
    let readiness = calls.readiness()?;
    if last_seen.as_ref() != Some(&readiness) {
        calls.note_readiness(&readiness)?;
        *last_seen = Some(readiness);
    }
    calls.settle_plans()
}

struct Courier {
    webhook: Webhook,
    calls: Calls,
    log: OperatorLog,
}

impl Courier {
    fn deliver_all_due(&self) -> Result<()> {
        loop {
            let due = self.calls.take_due_notices(BATCH, LEASE)?;
            if due.is_empty() {
                return Ok(());
            }
            thread::scope(|scope| {
                for notice in due {
                    // With no thread to be had, the notice is due again when its lease ends.
                    _ = thread::Builder::new().spawn_scoped(scope, || self.deliver(notice));
                }
            });
        }
    }

    /// If the store does not take the outcome, the notice is sent again when its lease ends.
    fn deliver(&self, mut notice: DueNotice) {
        let Err(cause) = self.webhook.post(&notice) else {
            _ = self.calls.forget_notice(&notice);
            return;
        };
        let pause = pause_after(notice.failures);
        self.log.tell(format!(
            "warning: notice {} will be sent again in {pause:.1?}: {cause}",
            notice.id
        ));
        notice.failures = notice.failures.saturating_add(1);
        _ = self.calls.postpone_notice(&notice, pause);
    }
}

/// Each pause is half as long again as the one before.
fn pause_after(earlier_failures: u32) -> Duration {
    let seconds = FIRST_RETRY.as_secs_f64() * 1.5_f64.powf(earlier_failures.into());
    Duration::from_secs_f64(seconds.min(LONGEST_RETRY.as_secs_f64()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_grow_up_to_a_limit() {
        assert_eq!([0, 1, 2].map(|failures| pause_after(failures).as_millis()), [500, 750, 1125]);
        assert_eq!([18, u32::MAX].map(pause_after), [LONGEST_RETRY; 2]);
    }
}
