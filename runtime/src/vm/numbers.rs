//! Arithmetic on plain integers and floats, for the loop to inline.
//!
//! Each gives `None` where [`ops`](crate::ops) must decide: an overflow, or a zero divisor.

use crate::value::Value;

#[inline(always)]
pub(super) fn add_floats(left: f64, right: f64) -> Option<f64> {
    Some(left + right)
}

#[inline(always)]
pub(super) fn subtract_floats(left: f64, right: f64) -> Option<f64> {
    Some(left - right)
}

#[inline(always)]
pub(super) fn multiply_floats(left: f64, right: f64) -> Option<f64> {
    Some(left * right)
}

#[inline(always)]
pub(super) fn divide_floats(left: f64, right: f64) -> Option<f64> {
    (right != 0.0).then(|| left / right)
}

#[inline(always)]
pub(super) fn divide_ints(left: i64, right: i64) -> Option<f64> {
    divide_floats(left as f64, right as f64)
}

/// With a positive divisor, flooring and Euclidean division agree.
#[inline(always)]
pub(super) fn floor_divide_ints(left: i64, right: i64) -> Option<i64> {
    (right > 0).then(|| left.div_euclid(right))
}

#[inline(always)]
pub(super) fn remainder_of_ints(left: i64, right: i64) -> Option<i64> {
    (right > 0).then(|| left.rem_euclid(right))
}

/// For an operator that has no short form on floats.
#[inline(always)]
pub(super) fn never(_: f64, _: f64) -> Option<f64> {
    None
}

/// Two numbers of which at least one is a float, both as floats.
#[inline(always)]
pub(super) fn as_floats(left: &Value, right: &Value) -> Option<(f64, f64)> {
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => Some((left.get(), right.get())),
        (Value::Float(left), &Value::Int(right)) => Some((left.get(), right as f64)),
        (&Value::Int(left), Value::Float(right)) => Some((left as f64, right.get())),
        _ => None,
    }
}
