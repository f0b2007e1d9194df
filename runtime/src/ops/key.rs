//! Reading a value as a position or as a map's key.

use num_traits::{Signed, ToPrimitive};

use super::{Number, display};
use crate::error::Result;
use crate::value::{Text, Value};

/// A whole number of any kind. One beyond 64 bits is held at the nearer end, where it is still out
/// of every range.
#[inline]
pub(crate) fn index(value: &Value) -> Result<i64> {
    match value {
        Value::Int(position) => Ok(*position),
        other => converted_index(other),
    }
}

#[cold]
fn converted_index(value: &Value) -> Result<i64> {
    let Some(number) = Number::of(value) else {
        fail!("an index must be an integer, got {}", value.type_name());
    };
    let Some(whole) = number.to_whole() else {
        fail!("an index must be an integer, got {}", display(value));
    };
    Ok(whole.to_i64().unwrap_or(if whole.is_negative() { i64::MIN } else { i64::MAX }))
}

/// Text is itself; a number or a bool stands for its display form.
#[inline]
pub(crate) fn map_key(value: &Value) -> Result<Text> {
    match value {
        Value::Text(key) => Ok(key.clone()),
        _ if Number::of(value).is_some() || value.as_bool().is_some() => Ok(display(value)),
        _ => fail!("a map key must be text, a number or a bool, got {}", value.type_name()),
    }
}
