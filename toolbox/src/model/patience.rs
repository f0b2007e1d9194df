//! How long a call may wait, and whether its caller still wants it.
#![expect(clippy::disallowed_methods, reason = "it measures how long a wait took")]

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Error, Result, lock};

/// The longest that a wait goes on before it looks at its limit, and for a cancellation.
pub(crate) const WAIT_SLICE: Duration = Duration::from_millis(50);

/// One limit for all of a call's waiting. Clones share it. The default waits for ever.
#[derive(Clone, Default)]
pub(crate) struct Patience(Arc<Mutex<Terms>>);

#[derive(Clone, Copy, Default)]
struct Terms {
    time_left: Option<Duration>,
    is_cancelled: bool,
}

impl Patience {
    pub(crate) fn of(limit: Duration) -> Self {
        Self(Arc::new(Mutex::new(Terms { time_left: Some(limit), is_cancelled: false })))
    }

    /// Whether a wait may end without what it waits for. Only then can the call be cancelled.
    pub(crate) fn is_limited(&self) -> bool {
        lock(&self.0).time_left.is_some()
    }

    /// Has no effect once the limit is lifted.
    #[cfg(any(test, feature = "serve"))]
    pub(crate) fn cancel(&self) {
        let mut terms = lock(&self.0);
        terms.is_cancelled = terms.time_left.is_some();
    }

    /// A call that has begun to change something runs to its end.
    pub(crate) fn lift_limit(&self) {
        *lock(&self.0) = Terms::default();
    }

    pub(crate) fn check_not_cancelled(&self) -> Result<()> {
        if lock(&self.0).is_cancelled { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Repeats `attempt`, which blocks for at most a [`WAIT_SLICE`], until it gives something. `what` is
    /// worded to follow "waited for".
    pub(crate) fn wait_for<T>(
        &self,
        what: &'static str,
        mut attempt: impl FnMut() -> Result<Option<T>>,
    ) -> Result<T> {
        loop {
            let started = Instant::now();
            let found = attempt()?;
            let mut terms = lock(&self.0);
            terms.time_left = terms.time_left.map(|left| left.saturating_sub(started.elapsed()));
            if let Some(found) = found {
                return Ok(found);
            }
            if terms.time_left == Some(Duration::ZERO) {
                return Err(Error::Busy(what));
            }
        }
    }
}

/// A fixed number of places, which threads wait for.
pub(crate) struct Slots {
    free: Mutex<usize>,
    released: Condvar,
}

/// Held until it is dropped.
pub(crate) struct Slot<'a>(&'a Slots);

impl Slots {
    pub(crate) fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), released: Condvar::new() }
    }

    /// A place, if one is free within a [`WAIT_SLICE`].
    pub(crate) fn try_take(&self) -> Option<Slot<'_>> {
        self.take_within(WAIT_SLICE)
    }

    pub(crate) fn take_if_free(&self) -> Option<Slot<'_>> {
        self.take_within(Duration::ZERO)
    }

    fn take_within(&self, time: Duration) -> Option<Slot<'_>> {
        let waited = self.released.wait_timeout_while(lock(&self.free), time, |free| *free == 0);
        let (mut free, _) = waited.unwrap_or_else(PoisonError::into_inner);
        *free = free.checked_sub(1)?;
        Some(Slot(self))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.released.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_waits_share_one_limit() {
        let slots = Slots::new(1);
        let patience = Patience::of(WAIT_SLICE * 2);
        let held = patience.wait_for("a slot", || Ok(slots.try_take())).unwrap();
        let refused = patience.wait_for("a slot", || Ok(slots.try_take()));
        assert!(matches!(refused, Err(Error::Busy("a slot"))));

        // With nothing left there is one attempt, which is enough for what is free.
        let mut attempts = 0;
        let second = patience.wait_for("the store", || {
            attempts += 1;
            Ok(None::<()>)
        });
        assert!(second.is_err() && attempts == 1);
        drop(held);
        assert!(patience.wait_for("a slot", || Ok(slots.try_take())).is_ok());
    }

    #[test]
    fn a_call_can_be_cancelled_only_until_its_limit_is_lifted() {
        let patience = Patience::of(WAIT_SLICE);
        patience.cancel();
        assert!(patience.check_not_cancelled().is_err());
        patience.lift_limit();
        patience.cancel();
        assert!(patience.check_not_cancelled().is_ok());
    }
}
