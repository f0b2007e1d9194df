//! `date`, `datetime` and `duration`, whose arguments take several forms.

use jiff::civil::{self, Date};

use super::{Moment, zone};
use crate::builtins::Args;
use crate::error::Result;
use crate::ops::{self, Number};
use crate::time::{Datetime, Duration, Zone, calendar_day, iso};
use crate::value::Value;

/// In the order of `duration`'s parameters.
const DURATION_UNITS: [Duration; 6] = [
    Duration::DAY,
    Duration::HOUR,
    Duration::MINUTE,
    Duration::SECOND,
    Duration::MILLISECOND,
    Duration::WEEK,
];

pub(super) fn date(args: &Args) -> Result<Date> {
    match args.all() {
        [Value::Text(text)] => iso::date(text),
        [value] => Moment::of(value)
            .map(|moment| moment.date())
            .ok_or_else(|| args.mismatch(0, "text, a date or a datetime")),
        [year, month, day] => day_from_parts(args, [year, month, day]),
        _ => fail!("date: give a year, a month and a day, or one text or datetime"),
    }
}

pub(super) fn datetime(args: &Args) -> Result<Datetime> {
    if let [year, month, day, rest @ ..] = args.all() {
        let (clock, zone) = match rest {
            [clock @ .., Value::Text(_) | Value::Nothing] => {
                (clock, zone(args, args.all().len() - 1)?)
            }
            clock => (clock, None),
        };
        let date = day_from_parts(args, [year, month, day])?;
        return Datetime::stated(date, time_from_parts(args, clock)?, zone.unwrap_or(Zone::UTC));
    }
    let value = args.get(0);
    let zone = zone(args, 1)?;
    match (value, Number::of(value), Moment::of(value)) {
        (Value::Text(text), ..) => iso::datetime(text, zone),
        (_, Some(seconds), _) => Datetime::from_unix(seconds, zone.unwrap_or(Zone::UTC)),
        (.., Some(Moment::Date(date))) => Datetime::stated(date, None, zone.unwrap_or(Zone::UTC)),
        (.., Some(Moment::Datetime(datetime))) => {
            datetime.in_zone(zone.unwrap_or_else(|| datetime.zone().clone()))
        }
        _ => Err(args.mismatch(0, "text, Unix seconds or a date")),
    }
}

pub(super) fn duration(args: &Args) -> Result<Duration> {
    let mut total = Duration::ZERO;
    for (position, unit) in DURATION_UNITS.into_iter().enumerate() {
        if args.given(position).is_some() {
            total = total.plus(unit.times(args.number(position)?)?)?;
        }
    }
    Ok(total)
}

fn day_from_parts(args: &Args, [year, month, day]: [&Value; 3]) -> Result<Date> {
    let year = part(args, "year", year)?;
    let month = part(args, "month", month)?;
    let day = part(args, "day", day)?;
    match calendar_day(year, month, day) {
        Some(date) => Ok(date),
        None => {
            fail!("{}: {year:04}-{month:02}-{day:02} is not a valid calendar date", args.name())
        }
    }
}

fn time_from_parts(args: &Args, parts: &[Value]) -> Result<Option<civil::Time>> {
    if parts.len() > 3 {
        fail!("datetime: only a zone, as text, may follow the second");
    }
    let field = |position: usize, name, most: i8| {
        let number = parts.get(position).map_or(Ok(0), |value| part(args, name, value))?;
        match i8::try_from(number) {
            Ok(number) if (0..=most).contains(&number) => Ok(number),
            _ => fail!("datetime: the {name} must be from 0 to {most}, got {number}"),
        }
    };
    let hour = field(0, "hour", 23)?;
    let minute = field(1, "minute", 59)?;
    let time = civil::time(hour, minute, field(2, "second", 59)?, 0);
    Ok((!parts.is_empty()).then_some(time))
}

fn part(args: &Args, name: &str, value: &Value) -> Result<i64> {
    let got = match value {
        Value::Int(number) => return Ok(*number),
        Value::Big(_) => fail!("{}: not a valid calendar date: the {name} is huge", args.name()),
        Value::Float(_) => ops::display(value),
        other => other.type_name().into(),
    };
    fail!("{}: the {name} must be an integer, got {}", args.name(), got.as_str())
}
