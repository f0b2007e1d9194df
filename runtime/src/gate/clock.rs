//! The clock.

use std::time::{Duration, SystemTime};

use synsema_bytecode::capability::{Capability, Use};

use super::Gate;
use super::fiber::Wait;
use crate::error::{Error, Result};

const TIME: Use = Use::unscoped(Capability::Time);

impl Gate {
    /// Unix seconds, for the builtin of this name. A commit is given its preview's.
    pub(crate) fn now(&self, builtin: &str) -> Result<f64> {
        Ok(self.replayed_time(self.live_now(builtin)?))
    }

    /// As [`now`](Self::now), but never recorded or replayed.
    pub(crate) fn live_now(&self, builtin: &str) -> Result<f64> {
        self.permit(builtin, &TIME)?;
        if let Some(clock) = self.fixed_clock() {
            return Ok(clock.get());
        }
        Ok(match SystemTime::now().duration_since(SystemTime::UNIX_EPOCH) {
            Ok(since) => since.as_secs_f64(),
            Err(before) => -before.duration().as_secs_f64(),
        })
    }

    /// Begins a sleep. Under a test's clock there is nothing to wait for.
    pub(crate) fn sleep(&self, duration: Duration) -> Result<Option<Sleep>> {
        self.permit("sleep", &TIME)?;
        if let Some(clock) = self.fixed_clock() {
            clock.set(clock.get() + duration.as_secs_f64());
            return Ok(None);
        }
        Ok(Some(Sleep(Wait::new([], duration))))
    }
}

/// A sleep that the gate has allowed.
pub(crate) struct Sleep(Wait<'static>);

impl Sleep {
    pub(crate) fn wait(self) -> Result<()> {
        while !self.0.is_late() {
            self.0.block().map_err(|fault| Error::new(format!("sleep: {fault}")))?;
        }
        Ok(())
    }
}
