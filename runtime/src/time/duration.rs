//! Elapsed time, to the nanosecond.

use std::borrow::Cow;
use std::fmt;

use bigdecimal::{BigDecimal, RoundingMode};
use jiff::SignedDuration;
use jiff::tz::Offset;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use crate::error::{Error, Result};
use crate::ops::{self, Number, decimal};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Duration(SignedDuration);

impl Duration {
    pub(crate) const ZERO: Self = Self(SignedDuration::ZERO);
    pub(crate) const MILLISECOND: Self = Self(SignedDuration::from_millis(1));
    pub(crate) const SECOND: Self = Self(SignedDuration::from_secs(1));
    pub(crate) const MINUTE: Self = Self(SignedDuration::from_mins(1));
    pub(crate) const HOUR: Self = Self(SignedDuration::from_hours(1));
    pub(crate) const DAY: Self = Self(SignedDuration::from_hours(24));
    pub(crate) const WEEK: Self = Self(SignedDuration::from_hours(7 * 24));

    /// `None` stands for a count that overflowed.
    pub(super) fn from_nanoseconds(count: Option<i128>) -> Result<Self> {
        count.and_then(SignedDuration::try_from_nanos_i128).map(Self).ok_or_else(too_long)
    }

    fn nearest(nanoseconds: &BigDecimal) -> Result<Self> {
        Self::from_nanoseconds(decimal::to_integer(nanoseconds, RoundingMode::HalfEven).to_i128())
    }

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

    pub(crate) fn times(self, factor: Number) -> Result<Self> {
        if let Number::Int(factor) = factor {
            return Self::from_nanoseconds(self.nanoseconds().checked_mul(factor.into()));
        }
        Self::nearest(&decimal::multiply(&self.nanoseconds().into(), &*as_written(factor)?)?)
    }

    pub(crate) fn divided_by(self, divisor: Number) -> Result<Self> {
        let divisor = as_written(divisor)?;
        if divisor.is_zero() {
            fail!("Division by zero");
        }
        Self::nearest(&decimal::divide(&self.nanoseconds().into(), &divisor))
    }

    pub(crate) fn in_units_of(self, unit: Self) -> Result<f64> {
        if unit == Self::ZERO {
            fail!("Division by zero");
        }
        // In lowest terms both sides are nearly always exact as floats, so only the quotient rounds.
        let common = self.nanoseconds().gcd(&unit.nanoseconds());
        Ok((self.nanoseconds() / common) as f64 / (unit.nanoseconds() / common) as f64)
    }

    pub(crate) fn is_whole_days(self) -> bool {
        self.nanoseconds() % Self::DAY.nanoseconds() == 0
    }
}

/// A float counts as the digits that it displays with. The exact value of `1700000000.1` is
/// 95 nanoseconds short of what was meant.
fn as_written(number: Number<'_>) -> Result<Cow<'_, BigDecimal>> {
    let Number::Float(float) = number else { return number.to_decimal() };
    match ops::parse_decimal(&format!("{float:e}")) {
        Some(digits) => Ok(Cow::Owned(digits)),
        None => fail!("an amount of time must be finite, not NaN or infinity"),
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
        let days = length.as_secs() / 86_400;
        let seconds = length.as_secs() % 86_400;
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
