//! The time, as a value that a test can replace.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::SystemTime;

/// What dates audit entries, expires plans and checks the age of signatures.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> SystemTime + Send + Sync + RefUnwindSafe>);

impl Clock {
    /// A clock that calls `now` for each reading.
    pub fn new(now: impl Fn() -> SystemTime + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Arc::new(now))
    }

    /// A time before 1970 reads as 1970, because no stored format can hold an earlier one.
    pub(crate) fn now(&self) -> SystemTime {
        (self.0)().max(SystemTime::UNIX_EPOCH)
    }

    pub(crate) fn unix_seconds(&self) -> i64 {
        let since_epoch = self.now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        since_epoch.as_secs().try_into().unwrap_or(i64::MAX)
    }
}

impl fmt::Debug for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Clock").finish_non_exhaustive()
    }
}
