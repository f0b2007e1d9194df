//! `+ - * / // % **` and prefix `-`.
//!
//! Invariant: integers and decimals stay exact. An integer becomes a float only beside a float, in
//! `/`, or under a negative exponent, and a decimal never does.

use std::borrow::Cow;
use std::rc::Rc;

use bigdecimal::BigDecimal;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed};

use super::{Number, concat, decimal, display, integer, time, unsupported, write_display};
use crate::error::{Error, Result};
use crate::value::Value;

/// Extends a text, a list or bytes in place when nothing else holds it.
#[inline]
pub(crate) fn add(mut left: Value, right: &Value) -> Result<Value> {
    add_assign(&mut left, right)?;
    Ok(left)
}

/// As [`add`]. A failure leaves `left` as it was.
pub(crate) fn add_assign(left: &mut Value, right: &Value) -> Result<()> {
    match (&mut *left, right) {
        (Value::Text(text), Value::Text(more)) => text.push_str(more),
        (Value::Text(text), more) if joins_text(more) => write_display(text, more),
        (start, Value::Text(more)) if joins_text(start) => {
            let mut text = display(start);
            text.push_str(more);
            *left = text.into();
        }
        (Value::Secret(_), other) if joins_secret(other) => {
            *left = concat(&[left.clone(), right.clone()])?;
        }
        (other, Value::Secret(_)) if joins_secret(other) => {
            *left = concat(&[left.clone(), right.clone()])?;
        }
        // `text(x)` would give the display form of the bytes, and not the text that they hold.
        (Value::Text(_), Value::Bytes(_)) | (Value::Bytes(_), Value::Text(_)) => {
            let left = left.type_name();
            let right = right.type_name();
            fail!("Cannot add {left} and {right}: convert the bytes with decode(x) first")
        }
        (Value::Text(_), _) | (_, Value::Text(_)) => {
            let left = left.type_name();
            let right = right.type_name();
            fail!("Cannot add {left} and {right}: convert with text(x) first")
        }
        (Value::List(list), Value::List(more)) => match list.get_mut() {
            Some(items) => items.extend_from_slice(more),
            None => *list = [&**list, &**more].concat().into(),
        },
        (Value::Bytes(bytes), Value::Bytes(more)) => Rc::make_mut(bytes).extend_from_slice(more),
        _ => {
            let sum = sum(left, right)?;
            left.set(sum);
        }
    }
    Ok(())
}

/// Whether `+` joins this value's display form to a text.
pub(crate) fn joins_text(value: &Value) -> bool {
    Number::of(value).is_some() || value.as_bool().is_some()
}

fn joins_secret(value: &Value) -> bool {
    matches!(value, Value::Text(_) | Value::Secret(_)) || joins_text(value)
}

fn sum(left: &Value, right: &Value) -> Result<Value> {
    if let Some(sum) = small(left, right, i64::checked_add) {
        return Ok(sum);
    }
    if has_time(left, right) {
        return time::add(left, right);
    }
    Ok(match Pair::of(left, "+", right)? {
        Pair::Integers(a, b) => (&*a + &*b).into(),
        Pair::Floats(a, b) => (a + b).into(),
        Pair::Decimals(a, b) => decimal::at_common_scale(&a, &b, |a, b| a + b).into(),
    })
}

pub(crate) fn subtract(left: &Value, right: &Value) -> Result<Value> {
    if let Some(difference) = small(left, right, i64::checked_sub) {
        return Ok(difference);
    }
    if has_time(left, right) {
        return time::subtract(left, right);
    }
    Ok(match Pair::of(left, "-", right)? {
        Pair::Integers(a, b) => (&*a - &*b).into(),
        Pair::Floats(a, b) => (a - b).into(),
        Pair::Decimals(a, b) => decimal::at_common_scale(&a, &b, |a, b| a - b).into(),
    })
}

pub(crate) fn multiply(left: &Value, right: &Value) -> Result<Value> {
    if let Some(product) = small(left, right, i64::checked_mul) {
        return Ok(product);
    }
    if has_time(left, right) {
        return time::multiply(left, right);
    }
    Ok(match Pair::of(left, "*", right)? {
        Pair::Integers(a, b) => integer::multiply(&a, &b)?.into(),
        Pair::Floats(a, b) => (a * b).into(),
        Pair::Decimals(a, b) => decimal::multiply(&a, &b)?.into(),
    })
}

pub(crate) fn divide(left: &Value, right: &Value) -> Result<Value> {
    if let Some(quotient) = small(left, right, |a, b| (b != 0).then(|| a as f64 / b as f64)) {
        return Ok(quotient);
    }
    if has_time(left, right) {
        return time::divide(left, right);
    }
    Ok(match Pair::for_division(left, "/", right)? {
        Pair::Integers(a, b) => (to_float(&a) / to_float(&b)).into(),
        Pair::Floats(a, b) => (a / b).into(),
        Pair::Decimals(a, b) => decimal::divide(&a, &b).into(),
    })
}

pub(crate) fn floor_divide(left: &Value, right: &Value) -> Result<Value> {
    let floor = |a: i64, b| a.checked_div(b).map(|_| Integer::div_floor(&a, &b));
    if let Some(quotient) = small(left, right, floor) {
        return Ok(quotient);
    }
    Ok(match Pair::for_division(left, "//", right)? {
        Pair::Integers(a, b) => a.div_floor(&b).into(),
        Pair::Floats(a, b) => float_floor_divide(a, b).into(),
        Pair::Decimals(a, b) => decimal::floor_divide(&a, &b).into(),
    })
}

/// The result has the sign of the divisor.
pub(crate) fn remainder(left: &Value, right: &Value) -> Result<Value> {
    if let Some(rest) = small(left, right, |a, b| a.checked_rem(b).map(|_| a.mod_floor(&b))) {
        return Ok(rest);
    }
    Ok(match Pair::for_division(left, "%", right)? {
        Pair::Integers(a, b) => a.mod_floor(&b).into(),
        Pair::Floats(a, b) => float_remainder(a, b).into(),
        Pair::Decimals(a, b) => decimal::at_common_scale(&a, &b, |a, b| a.mod_floor(&b)).into(),
    })
}

pub(crate) fn power(left: &Value, right: &Value) -> Result<Value> {
    if let Some(power) = small(left, right, |a, b| a.checked_pow(b.try_into().ok()?)) {
        return Ok(power);
    }
    let pair = Pair::of(left, "**", right)?;
    if !left.is_truthy() && Number::of(right).is_some_and(|exponent| exponent.sign().is_lt()) {
        fail!("Division by zero: zero has no negative power");
    }
    Ok(match pair {
        Pair::Integers(a, b) if b.is_negative() => to_float(&a).powf(to_float(&b)).into(),
        Pair::Integers(a, b) => integer::power(&a, &b)?.into(),
        Pair::Floats(a, b) => a.powf(b).into(),
        Pair::Decimals(a, b) => {
            let Some(exponent) = Number::Decimal(&b).to_whole() else {
                fail!("a decimal power needs a whole exponent, got {}", display(right));
            };
            let power = decimal::power(&a, &exponent)?;
            if b.is_negative() { decimal::divide(&BigDecimal::one(), &power) } else { power }.into()
        }
    })
}

pub(crate) fn negate(value: &Value) -> Result<Value> {
    Ok(match Number::of(value) {
        Some(Number::Int(i64::MIN)) => (-BigInt::from(i64::MIN)).into(),
        Some(Number::Int(number)) => (-number).into(),
        Some(Number::Big(number)) => (-number).into(),
        Some(Number::Float(number)) => (-number).into(),
        Some(Number::Decimal(number)) => (-number).into(),
        None => fail!("Unsupported operation: -{}", value.type_name()),
    })
}

#[inline]
fn has_time(left: &Value, right: &Value) -> bool {
    matches!((left, right), (Value::Time(_), _) | (_, Value::Time(_)))
}

/// The result for two 64-bit integers, unless `operation` declines them.
#[inline]
fn small<T: Into<Value>>(
    left: &Value,
    right: &Value,
    operation: impl FnOnce(i64, i64) -> Option<T>,
) -> Option<Value> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => operation(*left, *right).map(Into::into),
        _ => None,
    }
}

/// Two operands, brought to one kind.
enum Pair<'a> {
    Integers(Cow<'a, BigInt>, Cow<'a, BigInt>),
    Floats(f64, f64),
    Decimals(Cow<'a, BigDecimal>, Cow<'a, BigDecimal>),
}

impl<'a> Pair<'a> {
    #[inline]
    fn of(left: &'a Value, operator: &str, right: &'a Value) -> Result<Self> {
        let (Some(a), Some(b)) = (Number::of(left), Number::of(right)) else {
            return Err(unsupported(left, operator, right));
        };
        Ok(match (a, b) {
            (Number::Decimal(_), _) | (_, Number::Decimal(_)) => {
                Self::Decimals(a.to_decimal()?, b.to_decimal()?)
            }
            (Number::Int(_) | Number::Big(_), Number::Int(_) | Number::Big(_))
                if let Some((a, b)) = a.as_integer().zip(b.as_integer()) =>
            {
                Self::Integers(a, b)
            }
            _ => Self::Floats(a.to_float(), b.to_float()),
        })
    }

    #[inline]
    fn for_division(left: &'a Value, operator: &str, right: &'a Value) -> Result<Self> {
        let pair = Self::of(left, operator, right)?;
        if right.is_truthy() { Ok(pair) } else { Err(Error::new("Division by zero")) }
    }
}

fn to_float(integer: &BigInt) -> f64 {
    Number::Big(integer).to_float()
}

fn float_remainder(dividend: f64, divisor: f64) -> f64 {
    match dividend % divisor {
        0.0 => 0f64.copysign(divisor),
        rest if (rest < 0.0) != (divisor < 0.0) => rest + divisor,
        rest => rest,
    }
}

/// Works from the exact remainder: `7 / 0.1` rounds up to 70, yet only 69 whole steps fit.
fn float_floor_divide(dividend: f64, divisor: f64) -> f64 {
    let rest = dividend % divisor;
    let overshoots = rest != 0.0 && (rest < 0.0) != (divisor < 0.0);
    match (dividend - rest) / divisor - f64::from(overshoots) {
        0.0 => 0f64.copysign(dividend / divisor),
        // The division may land a hair off the whole number that it stands for.
        near => near.floor() + f64::from(near - near.floor() > 0.5),
    }
}
