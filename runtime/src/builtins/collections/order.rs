//! The order that `sort` and `sort_by` give to two values.
//!
//! Invariant: comparing uses no recursion, so lists of any depth can be sorted.

use std::cmp::Ordering;

use super::Direction;
use crate::error::Result;
use crate::ops;
use crate::value::Value;

/// The values that have no place among the others. They come last in both directions, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Missing {
    NotANumber,
    Nothing,
}

impl Missing {
    #[inline]
    pub(super) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Float(number) if number.get().is_nan() => Some(Self::NotANumber),
            Value::Nothing => Some(Self::Nothing),
            _ => None,
        }
    }
}

/// Which of two values goes first. Lists go item by item, and a prefix counts as the lesser.
pub(super) fn order(left: &Value, right: &Value, direction: Direction) -> Result<Ordering> {
    let (Value::List(left), Value::List(right)) = (left, right) else {
        return order_leaves(left, right, direction);
    };
    let mut current = (left.iter(), right.iter());
    let mut outer = Vec::new();
    loop {
        let ordering = match (current.0.next(), current.1.next()) {
            (Some(Value::List(left)), Some(Value::List(right))) => {
                outer.push(current);
                current = (left.iter(), right.iter());
                continue;
            }
            (Some(left), Some(right)) => order_leaves(left, right, direction)?,
            (None, None) => {
                let Some(rest) = outer.pop() else { return Ok(Ordering::Equal) };
                current = rest;
                continue;
            }
            (left, right) => direction.apply(left.is_some().cmp(&right.is_some())),
        };
        if ordering.is_ne() {
            return Ok(ordering);
        }
    }
}

/// Orders two values that are not both lists.
#[inline]
fn order_leaves(left: &Value, right: &Value, direction: Direction) -> Result<Ordering> {
    let ascending = match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.cmp(right),
        (Value::Text(left), Value::Text(right)) => left.order(right),
        (Value::Bytes(left), Value::Bytes(right)) => left.cmp(right),
        (Value::False | Value::True, Value::False | Value::True) => {
            left.as_bool().cmp(&right.as_bool())
        }
        _ => match (Missing::of(left), Missing::of(right)) {
            (None, None) => {
                check_same_kind(left, right)?;
                ops::compare(left, right)?.unwrap_or(Ordering::Equal)
            }
            (left, right) => return Ok(left.cmp(&right)),
        },
    };
    Ok(direction.apply(ascending))
}

/// Fails unless two values, neither of them [`Missing`], are of one kind that has an order.
pub(super) fn check_same_kind(left: &Value, right: &Value) -> Result<()> {
    if kind(left)? != kind(right)? {
        fail!("cannot order {} against {}", left.type_name(), right.type_name());
    }
    Ok(())
}

#[derive(PartialEq)]
enum Kind {
    Bool,
    Number,
    Text,
    Bytes,
    List,
    /// A date, a datetime or a duration, by the name of its type.
    Time(&'static str),
}

fn kind(value: &Value) -> Result<Kind> {
    Ok(match value {
        Value::False | Value::True => Kind::Bool,
        Value::Int(_) | Value::Float(_) | Value::Big(_) | Value::Decimal(_) => Kind::Number,
        Value::Text(_) => Kind::Text,
        Value::Bytes(_) => Kind::Bytes,
        Value::List(_) => Kind::List,
        Value::Time(time) => Kind::Time(time.type_name()),
        other => fail!("a {} has no order", other.type_name()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_nested_very_deep_are_ordered_by_what_is_inside() {
        let tower = |core: i64| (0..100_000).fold(Value::Int(core), |inner, _| vec![inner].into());
        assert!(order(&tower(1), &tower(2), Direction::Ascending).unwrap().is_lt());
        assert!(order(&tower(1), &tower(1), Direction::Ascending).unwrap().is_eq());
    }
}
