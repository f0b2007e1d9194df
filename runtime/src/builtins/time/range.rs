//! `date_range`.
//!
//! Invariant: each item is reckoned from the start, so a short month does not shift those after it.

use super::{Moment, Unit, moment};
use crate::builtins::Args;
use crate::error::Result;
use crate::time::{Duration, Time};
use crate::value::Value;

const MAX_ITEMS: i64 = 1_000_000;

pub(super) fn date_range(args: &Args) -> Result<Vec<Value>> {
    let start = moment(args, 0)?;
    let end = Time::from(moment(args, 1)?);
    if !end.is_same_type(&start.clone().into()) {
        fail!("date_range: both ends must be of the same type, two dates or two datetimes");
    }
    let unit = step(args, &start)?;
    let end = end.position();
    // A step fails only by leaving the calendar, which is past any end.
    let item = |count| start.step(unit, count).ok().filter(|item| item.position() <= end);
    if item(MAX_ITEMS).is_some() {
        fail!("date_range: the range has over a million items");
    }
    Ok((0..MAX_ITEMS).map_while(item).map(Value::from).collect())
}

fn step(args: &Args, start: &Moment) -> Result<Unit> {
    match (args.get(2), Time::of(args.get(2))) {
        (Value::Nothing, _) => Ok(Unit::Days(1)),
        (Value::Text(_), _) => Unit::from_argument(args, 2, start),
        (_, Some(&Time::Duration(length))) => {
            if length <= Duration::ZERO {
                return Err(args.invalid(2, "must be positive"));
            }
            if matches!(start, Moment::Date(_)) && !length.is_whole_days() {
                return Err(args.invalid(2, "must be whole days between dates"));
            }
            Ok(Unit::Elapsed(length))
        }
        _ => Err(args.mismatch(2, "the name of a unit or a duration")),
    }
}
