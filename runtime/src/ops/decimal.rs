//! Decimal arithmetic, worked on the digits so that every result has the scale it should.
//!
//! Invariant: a decimal's scale is never negative, and is bounded like an integer's size, since
//! every place of it is displayed.

use std::f64::consts::LOG2_10;

use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use super::integer;
use crate::error::{Limit, Result};

/// The significant digits of a quotient that does not end.
const PRECISION: i64 = 28;

/// The largest exponent, of either sign, in the text of a decimal.
const MAX_EXPONENT: u64 = 4300;

/// Reads an optional sign, digits with an optional point, and an optional exponent.
pub(crate) fn parse_decimal(text: &str) -> Option<BigDecimal> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i64>().ok().filter(|it| it.unsigned_abs() <= MAX_EXPONENT)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let unsigned = whole.strip_prefix(['+', '-']).unwrap_or(whole);
    if !unsigned.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let scale = i64::try_from(fraction.len()).ok()? - exponent;
    let number = BigDecimal::new([whole, fraction].concat().parse().ok()?, scale);
    Some(if scale < 0 { number.with_scale(0) } else { number })
}

pub(crate) fn to_integer(number: &BigDecimal, mode: RoundingMode) -> BigInt {
    number.with_scale_round(0, mode).into_bigint_and_scale().0
}

/// Applies an operation to the digits of the two at the larger scale, which the result keeps.
pub(super) fn at_common_scale(
    left: &BigDecimal,
    right: &BigDecimal,
    operation: impl FnOnce(BigInt, BigInt) -> BigInt,
) -> BigDecimal {
    let (left, right, scale) = align(left, right);
    BigDecimal::new(operation(left, right), scale)
}

pub(crate) fn multiply(left: &BigDecimal, right: &BigDecimal) -> Result<BigDecimal> {
    let (left, left_scale) = left.as_bigint_and_scale();
    let (right, right_scale) = right.as_bigint_and_scale();
    let scale = checked_scale((left_scale + right_scale).into())?;
    Ok(BigDecimal::new(integer::multiply(&left, &right)?, scale))
}

/// `base` to the magnitude of `exponent`.
pub(super) fn power(base: &BigDecimal, exponent: &BigInt) -> Result<BigDecimal> {
    let (digits, scale) = base.as_bigint_and_scale();
    let scale = checked_scale(exponent.abs() * scale)?;
    Ok(BigDecimal::new(integer::power(&digits, exponent)?, scale))
}

/// The divisor is not zero.
pub(super) fn floor_divide(left: &BigDecimal, right: &BigDecimal) -> BigDecimal {
    let (left, right, _) = align(left, right);
    left.div_floor(&right).into()
}

/// Rounds half to even to [`PRECISION`] digits, or to a whole number if that has more. A quotient
/// that ends keeps trailing zeros up to the difference of the scales. The divisor is not zero.
pub(crate) fn divide(left: &BigDecimal, right: &BigDecimal) -> BigDecimal {
    let least_scale = (left.fractional_digit_count() - right.fractional_digit_count()).max(0);
    if left.is_zero() {
        return BigDecimal::new(BigInt::ZERO, least_scale);
    }
    // The leading digits decide whether the quotient reaches the next power of ten.
    let carry = significand(left) >= significand(right);
    let whole_digits = left.order_of_magnitude() - right.order_of_magnitude() + i64::from(carry);
    let scale = (PRECISION - whole_digits).max(0);

    let (dividend, divisor, _) = align(left, right);
    let (mut quotient, rest) = (dividend * ten_to(scale)).div_mod_floor(&divisor);
    if rest.is_zero() {
        return trimmed(quotient, scale, least_scale);
    }
    let half = (rest.magnitude() * 2u8).cmp(divisor.magnitude());
    if half.is_gt() || (half.is_eq() && quotient.is_odd()) {
        quotient += 1;
    }
    // Rounding 0.99… up adds a digit, and it is a zero.
    let gained_digit = scale > 0 && quotient.abs() == ten_to(PRECISION);
    trimmed(quotient, scale, scale - i64::from(gained_digit))
}

/// As [`divide`], but a quotient that ends is exact however long it is. The count is positive.
pub(crate) fn divide_by_count(total: &BigDecimal, count: &BigInt) -> BigDecimal {
    let (digits, scale) = total.as_bigint_and_scale();
    // A count has fewer factors of two or five than it has bits.
    let places = count.bits().cast_signed();
    match (&*digits * ten_to(places)).div_rem(count) {
        (quotient, rest) if rest.is_zero() => trimmed(quotient, scale + places, scale),
        _ => divide(total, &count.clone().into()),
    }
}

fn align(left: &BigDecimal, right: &BigDecimal) -> (BigInt, BigInt, i64) {
    let scale = left.fractional_digit_count().max(right.fractional_digit_count());
    let digits = |number: &BigDecimal| number.with_scale(scale).into_bigint_and_scale().0;
    (digits(left), digits(right), scale)
}

/// The magnitude, with the point after the first digit.
fn significand(number: &BigDecimal) -> BigDecimal {
    BigDecimal::new(number.as_bigint_and_scale().0.abs(), number.digits().cast_signed() - 1)
}

/// Drops trailing zeros while the scale is above `least_scale`.
fn trimmed(mut digits: BigInt, mut scale: i64, least_scale: i64) -> BigDecimal {
    while scale > least_scale && (&digits % 10u8).is_zero() {
        digits /= 10u8;
        scale -= 1;
    }
    BigDecimal::new(digits, scale)
}

fn ten_to(places: i64) -> BigInt {
    Pow::pow(BigInt::from(10), places.unsigned_abs())
}

fn checked_scale(scale: BigInt) -> Result<i64> {
    let scale = scale.to_i64().ok_or(Limit::NumberSize)?;
    integer::check_size(scale as f64 * LOG2_10)?;
    Ok(scale)
}
