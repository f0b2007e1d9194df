//! `range` as a list.

use std::cmp::Ordering;
use std::iter;

use crate::builtins::{Args, room};
use crate::error::Result;
use crate::ops;
use crate::value::Value;

pub(super) fn range(args: &Args) -> Result<Value> {
    let first = range_bound(args.get(0))?;
    let (start, end) = match args.given(1) {
        Some(end) => (first, range_bound(end)?),
        None => (0, first),
    };
    let step = args.given(2).map_or(Ok(1), range_bound)?;
    if step == 0 {
        return Err(args.invalid(2, "must not be zero"));
    }
    let count = usize::try_from(count(start, end, step)).unwrap_or(usize::MAX);
    let mut items = room::for_items(count)?;
    // Only the number after the last can wrap, and it is not used.
    let numbers = iter::successors(Some(start), |number| Some(number.wrapping_add(step)));
    items.extend(numbers.take(count).map(Value::Int));
    Ok(items.into())
}

/// An index that fits 64 bits. Other indexes saturate, which here would change the items.
pub(crate) fn range_bound(value: &Value) -> Result<i64> {
    let number = ops::index(value)?;
    if ops::compare(value, &Value::Int(number))? != Some(Ordering::Equal) {
        fail!("range: each argument must be an integer that fits 64 bits");
    }
    Ok(number)
}

fn count(start: i64, end: i64, step: i64) -> u64 {
    let leads_to_end = if step > 0 { start < end } else { start > end };
    if leads_to_end { start.abs_diff(end).div_ceil(step.unsigned_abs()) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_does_not_overflow_at_the_ends_of_the_integers() {
        assert_eq!(count(i64::MIN, i64::MAX, 1), u64::MAX);
        assert_eq!(count(i64::MAX, i64::MIN, i64::MIN), 2);
        assert_eq!(count(i64::MAX, i64::MIN, 1), 0);
    }
}
