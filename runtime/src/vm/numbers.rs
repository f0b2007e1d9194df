//! Arithmetic on plain integers and floats, for the loop to inline.
//!
//! Each gives `None` where [`ops`] must decide: an overflow, or a zero divisor.

use crate::error::Result;
use crate::ops;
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

pub(super) fn add_copy(left: &Value, right: &Value) -> Result<Value> {
    ops::add(left.clone(), right)
}

/// Applies an operator to a value and an instruction's own integer, out of the loop's way.
#[inline(never)]
pub(super) fn against_int<T>(operator: fn(&Value, &Value) -> T, left: &Value, right: i32) -> T {
    operator(left, &Value::Int(right.into()))
}
