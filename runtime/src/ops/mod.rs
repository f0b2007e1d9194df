//! What the operators do to values.
//!
//! Invariant: nothing here recurses into a value, so depth costs heap and never stack. An operation
//! whose result would pass [`integer::MAX_BITS`] is refused before it allocates.

mod arithmetic;
mod comparison;
pub(crate) mod decimal;
mod display;
pub(crate) mod integer;
mod key;
mod number;
#[cfg(test)]
mod tests;
mod time;

pub(crate) use arithmetic::{
    add, add_assign, divide, floor_divide, joins_text, multiply, negate, power, remainder, subtract,
};
pub(crate) use comparison::{compare, equals, is_in};
pub(crate) use decimal::parse_decimal;
pub(crate) use display::{
    Sink, concat, concat_in_place, display, excerpt, textual, write_display, write_float,
    write_quoted,
};
pub(crate) use key::{index, map_key};
pub(crate) use number::{Number, mixed_decimal_and_float};

use crate::error::Error;
use crate::value::Value;

#[cold]
fn unsupported(left: &Value, operator: &str, right: &Value) -> Error {
    let left = left.type_name();
    let right = right.type_name();
    Error::new(format!("Unsupported operation: {left} {operator} {right}"))
}
