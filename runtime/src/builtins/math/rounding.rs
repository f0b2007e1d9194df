//! Rounding.
//!
//! Invariant: a number is rounded by its exact value, once.

use bigdecimal::RoundingMode;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use crate::builtins::Args;
use crate::error::Result;
use crate::ops::{self, Number};
use crate::value::Value;

/// No float has a digit beyond this place.
const MAX_FLOAT_PLACES: usize = 1074;

/// `round` and `mode` are one rule, for floats and for decimals.
#[inline]
pub(super) fn to_integer(args: &Args, round: fn(f64) -> f64, mode: RoundingMode) -> Result<Value> {
    match args.number(0)? {
        Number::Int(_) | Number::Big(_) => Ok(args.get(0).clone()),
        Number::Decimal(number) => Ok(ops::decimal::to_integer(number, mode).into()),
        Number::Float(number) => {
            let whole = round(number);
            let integer = whole.to_i64().map(Value::Int);
            let integer = integer.or_else(|| BigInt::from_f64(whole).map(Value::from));
            integer.ok_or_else(|| args.invalid(0, "must be finite"))
        }
    }
}

pub(super) fn to_places(args: &Args) -> Result<Value> {
    let places = args.natural(1)?;
    Ok(match args.number(0)? {
        // Formatting works from the exact binary value, where scaling by a power of ten would not.
        Number::Float(number) if places < MAX_FLOAT_PLACES => {
            format!("{number:.places$}").parse().unwrap_or(number).into()
        }
        Number::Decimal(number) => {
            let scale = number.fractional_digit_count().min(places.try_into().unwrap_or(i64::MAX));
            number.with_scale_round(scale, RoundingMode::HalfEven).into()
        }
        _ => args.get(0).clone(),
    })
}
