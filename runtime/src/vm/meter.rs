//! Fuel and the deadline.
//!
//! Invariant: a step is charged at every call and every turn of a loop, so no program can run for
//! long without reaching the meter. The same program and input spend the same fuel.

use std::time::Instant;

use crate::error::{Limit, Result};

/// The clock is read once in this many steps.
const STEPS_PER_REFILL: u64 = 4096;

/// What a run may spend. The default has no limits.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Budgets {
    /// Steps: one for each call and each turn of a loop.
    pub fuel: Option<u64>,
    /// When the run must end. It is looked at between steps, so one long builtin can pass it.
    pub deadline: Option<Instant>,
    /// Bytes printed to standard output and standard error together, or captured in their place.
    pub output: Option<usize>,
}

pub(super) struct Meter {
    /// The steps left before the next refill.
    left: u64,
    granted: u64,
    budgets: Budgets,
}

impl Meter {
    pub(super) fn new(budgets: Budgets) -> Self {
        Self { left: 0, granted: 0, budgets }
    }

    #[inline(always)]
    pub(super) fn step(&mut self) -> Result<()> {
        match self.left.checked_sub(1) {
            Some(left) => self.left = left,
            None => self.refill()?,
        }
        Ok(())
    }

    pub(super) fn spent(&self) -> u64 {
        self.granted - self.left
    }

    #[cold]
    #[expect(clippy::disallowed_methods, reason = "a deadline shows the program no time")]
    fn refill(&mut self) -> Result<()> {
        if self.budgets.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Limit::Time.into());
        }
        let refill = STEPS_PER_REFILL.min(self.budgets.fuel.unwrap_or(u64::MAX) - self.granted);
        self.left = refill.checked_sub(1).ok_or(Limit::Fuel)?;
        self.granted += refill;
        Ok(())
    }
}
