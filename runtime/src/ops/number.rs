//! The four kinds of number, and how one is read as another.
//!
//! Invariant: comparison is exact. Neither side is rounded to the other's kind first.

use std::borrow::Cow;
use std::cmp::Ordering;

use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive, Zero};

use crate::error::{Error, Result};
use crate::value::Value;

/// A value that is a number or a decimal.
#[derive(Clone, Copy)]
pub(crate) enum Number<'a> {
    Int(i64),
    Big(&'a BigInt),
    Float(f64),
    Decimal(&'a BigDecimal),
}

impl<'a> Number<'a> {
    /// Every integer up to this magnitude is a float too.
    pub(crate) const MAX_EXACT_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

    #[inline]
    pub(crate) fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Int(number) => Some(Self::Int(*number)),
            Value::Big(number) => Some(Self::Big(number)),
            Value::Float(number) => Some(Self::Float(number.get())),
            Value::Decimal(number) => Some(Self::Decimal(number)),
            _ => None,
        }
    }

    /// The nearest float; an infinity beyond their range.
    #[inline]
    pub(crate) fn to_float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
            Self::Big(number) => number.to_f64().unwrap_or(f64::NAN),
            // The decimal's own conversion drops digits before it rounds.
            Self::Decimal(number) => number.to_plain_string().parse().unwrap_or(f64::NAN),
        }
    }

    /// The integer, if it is of that kind.
    pub(crate) fn as_integer(self) -> Option<Cow<'a, BigInt>> {
        match self {
            Self::Int(number) => Some(Cow::Owned(number.into())),
            Self::Big(number) => Some(Cow::Borrowed(number)),
            Self::Float(_) | Self::Decimal(_) => None,
        }
    }

    /// The integer of the same value, whatever its kind.
    pub(crate) fn to_whole(self) -> Option<Cow<'a, BigInt>> {
        match self {
            Self::Float(number) if number.fract() == 0.0 => {
                BigInt::from_f64(number).map(Cow::Owned)
            }
            Self::Decimal(number) if number.is_integer() => {
                Some(Cow::Owned(super::decimal::to_integer(number, RoundingMode::Down)))
            }
            other => other.as_integer(),
        }
    }

    pub(crate) fn to_decimal(self) -> Result<Cow<'a, BigDecimal>> {
        match self {
            Self::Int(number) => Ok(Cow::Owned(number.into())),
            Self::Big(number) => Ok(Cow::Owned(number.clone().into())),
            Self::Decimal(number) => Ok(Cow::Borrowed(number)),
            Self::Float(_) => Err(mixed_decimal_and_float()),
        }
    }

    pub(crate) fn is_nan(self) -> bool {
        matches!(self, Self::Float(number) if number.is_nan())
    }

    /// How it compares with zero; NaN counts as zero.
    pub(crate) fn sign(self) -> Ordering {
        match self {
            Self::Int(number) => number.cmp(&0),
            Self::Big(number) => number.cmp(&BigInt::ZERO),
            Self::Float(number) => number.partial_cmp(&0.0).unwrap_or(Ordering::Equal),
            Self::Decimal(number) => number.cmp(&BigDecimal::zero()),
        }
    }

    /// The order by exact value; `None` if either is NaN.
    #[inline]
    pub(crate) fn compare(self, other: Self) -> Result<Option<Ordering>> {
        Ok(match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(&right)),
            (Self::Float(left), Self::Float(right)) => left.partial_cmp(&right),
            (Self::Decimal(_), _) | (_, Self::Decimal(_)) => {
                Some(self.to_decimal()?.cmp(&other.to_decimal()?))
            }
            (integer, Self::Float(float)) => integer.compare_with_float(float),
            (Self::Float(float), integer) => {
                integer.compare_with_float(float).map(Ordering::reverse)
            }
            _ => Some(self.as_integer().cmp(&other.as_integer())),
        })
    }

    fn compare_with_float(self, float: f64) -> Option<Ordering> {
        match self {
            Self::Int(small) if small.unsigned_abs() <= Self::MAX_EXACT_FLOAT => {
                (small as f64).partial_cmp(&float)
            }
            // No fraction lies next to an integer this large, so cutting one off changes no order.
            _ if float.is_finite() => {
                Some(self.as_integer()?.as_ref().cmp(&BigInt::from_f64(float)?))
            }
            _ => 0.0.partial_cmp(&float),
        }
    }
}

#[cold]
pub(crate) fn mixed_decimal_and_float() -> Error {
    Error::new("cannot mix decimal and float: write the float as a decimal, or use float(x)")
}
