//! The items of a list that is being reduced.
//!
//! Invariant: a [`Sample`] holds only numbers and `nothing`, and never both a decimal and a float.

use std::borrow::Cow;

use bigdecimal::BigDecimal;

use crate::builtins::Args;
use crate::error::{Error, Result};
use crate::ops::{self, Number};
use crate::value::Value;

pub(super) struct Sample<'a> {
    items: &'a [Value],
    /// How many items are not `nothing`.
    count: usize,
    has_decimal: bool,
}

impl<'a> Sample<'a> {
    pub(super) fn of(args: &Args, items: &'a [Value]) -> Result<Self> {
        let mut sample = Self { items, count: items.len(), has_decimal: false };
        let mut has_float = false;
        for (position, item) in items.iter().enumerate() {
            match item {
                Value::Int(_) | Value::Big(_) => {}
                Value::Float(_) => has_float = true,
                Value::Decimal(_) => sample.has_decimal = true,
                Value::Nothing => sample.count -= 1,
                other => {
                    let name = args.name();
                    let got = other.type_name();
                    fail!("{name}: item {position} must be a number, got {got}")
                }
            }
        }
        if has_float && sample.has_decimal {
            Err(ops::mixed_decimal_and_float())
        } else {
            Ok(sample)
        }
    }

    /// Refuses a sample with no number in it.
    pub(super) fn filled(self, args: &Args) -> Result<Self> {
        if self.count == 0 { Err(no_values(args, self.items)) } else { Ok(self) }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn has_decimal(&self) -> bool {
        self.has_decimal
    }

    /// Every item, `nothing` included.
    pub(super) fn items(&self) -> &'a [Value] {
        self.items
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &'a Value> {
        self.items.iter().filter(|item| !item.is_nothing())
    }

    pub(super) fn floats(&self) -> impl Iterator<Item = f64> {
        self.items.iter().filter_map(Number::of).map(Number::to_float)
    }

    pub(super) fn decimals(&self) -> Result<Vec<Cow<'a, BigDecimal>>> {
        self.items.iter().filter_map(Number::of).map(Number::to_decimal).collect()
    }

    pub(super) fn sum(&self) -> Result<Value> {
        self.values().try_fold(Value::Int(0), ops::add)
    }
}

/// The error for a list with nothing to reduce.
#[cold]
pub(super) fn no_values(args: &Args, items: &[Value]) -> Error {
    Error::new(match items {
        [] => format!("{} of an empty list", args.name()),
        _ => format!("{}: every value is missing", args.name()),
    })
}
