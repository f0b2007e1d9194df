//! Math that only integers have.
//!
//! Invariant: a result is exact or it is an error. Nothing wraps.

use std::borrow::Cow;
use std::f64::consts::LN_2;
use std::ops::Range;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use crate::builtins::Args;
use crate::error::Result;
use crate::ops::integer;
use crate::value::Value;

pub(super) fn gcd(args: &Args) -> Result<Value> {
    if let (Value::Int(a), Value::Int(b)) = (args.get(0), args.get(1))
        && let Ok(divisor) = i64::try_from(a.unsigned_abs().gcd(&b.unsigned_abs()))
    {
        return Ok(divisor.into());
    }
    Ok(common_divisor(&*integer_at(args, 0)?, &*integer_at(args, 1)?).into())
}

pub(super) fn lcm(args: &Args) -> Result<Value> {
    let a = integer_at(args, 0)?;
    let b = integer_at(args, 1)?;
    if a.is_zero() {
        return Ok(Value::Int(0));
    }
    Ok(integer::multiply(&(&*a / common_divisor(&a, &b)), &b)?.abs().into())
}

/// The library's binary algorithm is quadratic in the longer number, so one division first brings
/// that down to the length of the shorter.
fn common_divisor(a: &BigInt, b: &BigInt) -> BigInt {
    let (long, short) = if a.bits() < b.bits() { (b, a) } else { (a, b) };
    if short.is_zero() { long.abs() } else { short.gcd(&(long % short)) }
}

pub(super) fn factorial(args: &Args) -> Result<Value> {
    let n = args.natural(0)?;
    integer::check_size(libm::lgamma(n as f64 + 1.0) / LN_2)?;
    Ok(product(1..n + 1).into())
}

/// Multiplies by halves, because fast multiplication needs factors of like size.
fn product(factors: Range<usize>) -> BigInt {
    if factors.len() <= 16 {
        return factors.product();
    }
    let middle = factors.start.midpoint(factors.end);
    product(factors.start..middle) * product(middle..factors.end)
}

/// Shifts in 128 bits, where no bit is lost, and checks that the result fits 64.
pub(super) fn shift(args: &Args, shift: fn(i128, i64) -> i128) -> Result<Value> {
    let (x, places @ 0..=63) = (args.int(0)?, args.int(1)?) else {
        return Err(args.invalid(1, "must be from 0 to 63"));
    };
    match i64::try_from(shift(x.into(), places)) {
        Ok(shifted) => Ok(shifted.into()),
        Err(_) => fail!("{}: the result does not fit 64 bits", args.name()),
    }
}

fn integer_at<'a>(args: &'a Args, position: usize) -> Result<Cow<'a, BigInt>> {
    args.number(position)?.as_integer().ok_or_else(|| args.mismatch(position, "an integer"))
}
