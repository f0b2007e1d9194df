//! Stable sorting, in the order of [`order`].
//!
//! Invariant: the standard library's sorts, which may panic on an order that is not total, see only
//! machine integers and text. Every comparison that can fail goes through [`merge_sort`].

use std::cmp::Ordering;
use std::mem;

use super::order::{Missing, check_same_kind, order};
use crate::builtins::Args;
use crate::error::Result;
use crate::ops;
use crate::value::Value;

/// Every integer up to this size is exactly a float.
const MAX_EXACT_IN_FLOAT: u64 = 1 << f64::MANTISSA_DIGITS;

const SIGN_BIT: u64 = 1 << 63;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Direction {
    Ascending,
    Descending,
}

impl Direction {
    /// Reads a `desc` argument.
    pub(crate) fn from_argument(args: &Args, position: usize) -> Result<Self> {
        match args.given(position) {
            None | Some(Value::False) => Ok(Self::Ascending),
            Some(Value::True) => Ok(Self::Descending),
            Some(_) => Err(args.mismatch(position, "a bool")),
        }
    }

    #[inline]
    pub(super) fn apply(self, ascending: Ordering) -> Ordering {
        match self {
            Self::Ascending => ascending,
            Self::Descending => ascending.reverse(),
        }
    }
}

pub(super) fn sort(args: &mut Args) -> Result<Value> {
    let list = args.take_list(0)?;
    let positions = sorted_positions(&list, Direction::from_argument(args, 1)?)?;
    Ok(arrange(list.into_vec(), &positions))
}

/// The items, in the order of the keys at the same positions.
pub(crate) fn sort_by_keys(
    items: Vec<Value>,
    keys: &[Value],
    direction: Direction,
) -> Result<Value> {
    Ok(arrange(items, &sorted_positions(keys, direction)?))
}

fn arrange(mut items: Vec<Value>, positions: &[usize]) -> Value {
    Value::List(positions.iter().map(|&at| items.get_mut(at).map(Value::take).into()).collect())
}

/// A key and its place in the input.
type Entry<'k> = (&'k Value, usize);

fn sorted_positions(keys: &[Value], direction: Direction) -> Result<Vec<usize>> {
    let (present, mut missing): (Vec<Entry>, Vec<Entry>) =
        keys.iter().zip(0..).partition(|(key, _)| Missing::of(key).is_none());
    let by_machine_key = sort_by_rank(&present, direction, integer_rank)
        .or_else(|| sort_by_rank(&present, direction, float_rank))
        .or_else(|| sort_texts(&present, direction));
    let mut positions = match by_machine_key {
        Some(positions) => positions,
        None => sort_any(present, direction)?,
    };
    missing.sort_by_key(|(key, _)| Missing::of(key));
    positions.extend(missing.iter().map(|&(_, at)| at));
    Ok(positions)
}

/// Sorts by a number that rises with the key, if every key has one.
fn sort_by_rank(
    entries: &[Entry],
    direction: Direction,
    rank: fn(&Value) -> Option<u64>,
) -> Option<Vec<usize>> {
    let flip = match direction {
        Direction::Ascending => 0,
        Direction::Descending => u64::MAX,
    };
    let ranked = entries.iter().map(|&(key, at)| Some((rank(key)? ^ flip, at)));
    let mut ranked = ranked.collect::<Option<Vec<_>>>()?;
    ranked.sort_by_key(|&(rank, _)| rank);
    Some(ranked.into_iter().map(|(_, at)| at).collect())
}

fn integer_rank(key: &Value) -> Option<u64> {
    match key {
        Value::Int(number) => Some(number.cast_unsigned() ^ SIGN_BIT),
        _ => None,
    }
}

fn float_rank(key: &Value) -> Option<u64> {
    let number = match key {
        Value::Float(number) => number.get(),
        Value::Int(number) if number.unsigned_abs() <= MAX_EXACT_IN_FLOAT => *number as f64,
        _ => return None,
    };
    // Adding zero turns -0.0 into 0.0, with which it ties. A float's bits rise with its magnitude.
    let bits = (number + 0.0).to_bits();
    Some(if bits & SIGN_BIT == 0 { bits | SIGN_BIT } else { !bits })
}

/// Sorts the keys if all are text. Their first bytes, kept beside them, settle most comparisons.
fn sort_texts(entries: &[Entry], direction: Direction) -> Option<Vec<usize>> {
    let texts = entries.iter().map(|&(key, at)| key.as_str().map(|text| (prefix(text), text, at)));
    let mut texts = texts.collect::<Option<Vec<_>>>()?;
    texts.sort_by(|a, b| direction.apply((a.0, a.1).cmp(&(b.0, b.1))));
    Some(texts.into_iter().map(|(_, _, at)| at).collect())
}

fn prefix(text: &str) -> u64 {
    let mut first = [0; 8];
    first.iter_mut().zip(text.bytes()).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(first)
}

/// Kinds are checked first, so that a refusal does not depend on which pairs the sort compares.
fn sort_any(entries: Vec<Entry>, direction: Direction) -> Result<Vec<usize>> {
    let mut keys = entries.iter().map(|&(key, _)| key);
    if keys.clone().any(|key| matches!(key, Value::Decimal(_)))
        && keys.clone().any(|key| matches!(key, Value::Float(_)))
    {
        return Err(ops::mixed_decimal_and_float());
    }
    if let Some(&(first, _)) = entries.first() {
        keys.try_for_each(|key| check_same_kind(first, key))?;
    }
    let sorted = merge_sort(entries, |left, right| order(left.0, right.0, direction))?;
    Ok(sorted.into_iter().map(|(_, at)| at).collect())
}

/// A stable sort that stops at the first comparison that fails.
fn merge_sort<T: Copy>(
    mut items: Vec<T>,
    compare: impl Fn(T, T) -> Result<Ordering>,
) -> Result<Vec<T>> {
    let mut merged = Vec::with_capacity(items.len());
    let mut width = 1;
    while width < items.len() {
        for runs in items.chunks(2 * width) {
            let (mut left, mut right) = runs.split_at(width.min(runs.len()));
            while let ([first, after_first @ ..], [second, after_second @ ..]) = (left, right) {
                if compare(*first, *second)?.is_le() {
                    merged.push(*first);
                    left = after_first;
                } else {
                    merged.push(*second);
                    right = after_second;
                }
            }
            merged.extend_from_slice(left);
            merged.extend_from_slice(right);
        }
        mem::swap(&mut items, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// The routes for machine keys must agree with the general order, ties included.
    fn check(keys: &[Value]) {
        for direction in [Direction::Ascending, Direction::Descending] {
            let mut expected: Vec<usize> = (0..keys.len()).collect();
            expected.sort_by(|&a, &b| order(&keys[a], &keys[b], direction).unwrap());
            assert_eq!(sorted_positions(keys, direction).unwrap(), expected, "{direction:?}");
        }
    }

    const INTEGERS: &[i64] =
        &[i64::MIN, -(1 << 53) - 1, -1, 0, 1, 1 << 53, (1 << 53) + 1, i64::MAX];
    const FLOATS: &[f64] = &[-f64::INFINITY, -1.5, -0.0, 0.0, 1.0, (1u64 << 53) as f64, f64::NAN];

    proptest! {
        #[test]
        fn numbers_sort_as_they_compare(
            integers in vec(proptest::sample::select(INTEGERS), 0..6),
            floats in vec(proptest::sample::select(FLOATS), 0..6),
        ) {
            let numbers = floats.into_iter().map(Value::from);
            check(&numbers.chain(integers.into_iter().map(Value::Int)).collect::<Vec<_>>());
        }

        #[test]
        fn texts_sort_as_they_compare(texts in vec(proptest::option::of("(prefix)?[\0aé]{0,4}"), 0..12)) {
            check(&texts.into_iter().map(Value::from).collect::<Vec<_>>());
        }

        #[test]
        fn lists_sort_as_they_compare(lists in vec(vec(proptest::option::of(0..3i64), 0..3), 0..20)) {
            let list = |items: Vec<_>| Value::List(items.into_iter().map(Value::from).collect());
            check(&lists.into_iter().map(list).collect::<Vec<_>>());
        }
    }

    #[test]
    fn an_order_that_fails_part_way_is_an_error() {
        let row = |number: i64, second: Value| Value::from(vec![Value::Int(number % 50), second]);
        let mut keys: Vec<Value> = (0..200).map(|number| row(number, number.into())).collect();
        assert!(sorted_positions(&keys, Direction::Ascending).is_ok());
        keys.push(row(7, "seven".into()));
        let error = sorted_positions(&keys, Direction::Ascending).unwrap_err();
        assert!(error.to_string().contains("cannot order"));
    }
}
