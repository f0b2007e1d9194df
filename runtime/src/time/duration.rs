//! Elapsed time, to the nanosecond.

use std::fmt;

use jiff::SignedDuration;
use jiff::tz::Offset;

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Duration(SignedDuration);

impl Duration {
    pub(crate) const ZERO: Self = Self(SignedDuration::ZERO);

    pub(crate) fn nanoseconds(self) -> i128 {
        self.0.as_nanos()
    }

    /// The whole seconds, rounded towards the past.
    pub(crate) fn floor_seconds(self) -> i64 {
        self.0.as_secs().saturating_sub((self.0.subsec_nanos() < 0).into())
    }

    pub(super) fn signed(self) -> SignedDuration {
        self.0
    }

    pub(crate) fn plus(self, other: Self) -> Result<Self> {
        self.0.checked_add(other.0).map(Self).ok_or_else(too_long)
    }

    pub(crate) fn minus(self, other: Self) -> Result<Self> {
        self.0.checked_sub(other.0).map(Self).ok_or_else(too_long)
    }
}

#[cold]
fn too_long() -> Error {
    Error::new("time out of range: a duration must be under 292 billion years")
}

impl From<SignedDuration> for Duration {
    fn from(duration: SignedDuration) -> Self {
        Self(duration)
    }
}

impl From<Offset> for Duration {
    fn from(offset: Offset) -> Self {
        Self(offset.duration_since(Offset::UTC))
    }
}

/// ISO 8601 with days as the largest unit, and no part that is zero.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.unsigned_abs();
        let (days, seconds) = (length.as_secs() / 86_400, length.as_secs() % 86_400);
        let fraction = length.subsec_nanos();
        f.write_str(if self.0.is_negative() { "-P" } else { "P" })?;
        if days > 0 {
            write!(f, "{days}D")?;
            if seconds == 0 && fraction == 0 {
                return Ok(());
            }
        }
        f.write_str("T")?;
        for (count, unit) in [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')] {
            if count > 0 {
                write!(f, "{count}{unit}")?;
            }
        }
        match (seconds % 60, fraction) {
            (0, 0) if !length.is_zero() => Ok(()),
            (whole, 0) => write!(f, "{whole}S"),
            (whole, _) => write!(f, "{whole}.{}S", format!("{fraction:09}").trim_end_matches('0')),
        }
    }
}
