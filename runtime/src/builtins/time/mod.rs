//! The builtins for dates, datetimes and durations.
//!
//! Invariant: an optional argument that is `nothing` counts as left out, so that a later one can
//! be given.

mod build;
mod calendar;
mod format;
mod parse;
mod pattern;
mod range;

use synsema_bytecode::catalog::TimeBuiltin;

use self::calendar::{Moment, Unit};
use super::Args;
use crate::error::Result;
use crate::ops::Number;
use crate::time::{Datetime, Duration, Time, Zone};
use crate::value::{Map, Value};

#[inline(never)]
pub(super) fn call(id: TimeBuiltin, args: &Args) -> Result<Value> {
    Ok(match id {
        TimeBuiltin::Date => build::date(args)?.into(),
        TimeBuiltin::Datetime => build::datetime(args)?.into(),
        TimeBuiltin::Duration => build::duration(args)?.into(),
        TimeBuiltin::AddDays => moment(args, 0)?.step(Unit::Days(1), args.int(1)?)?.into(),
        TimeBuiltin::AddMonths => moment(args, 0)?.step(Unit::Months(1), args.int(1)?)?.into(),
        TimeBuiltin::Truncate => {
            let moment = moment(args, 0)?;
            moment.truncate(Unit::from_argument(args, 1, &moment)?)?.into()
        }
        TimeBuiltin::DateRange => range::date_range(args)?.into(),
        TimeBuiltin::ToTimezone => datetime(args, 0)?.in_zone(Zone::named(args.text(1)?)?)?.into(),
        TimeBuiltin::Timestamp => unix_seconds(datetime(args, 0)?)?,
        TimeBuiltin::InUnits => in_units(args)?.into(),
        TimeBuiltin::ParseDate => parse::date(args.text(0)?, args.optional_text(1)?)?.into(),
        TimeBuiltin::ParseDatetime => {
            parse::datetime(args.text(0)?, args.optional_text(1)?, zone(args, 2)?)?.into()
        }
        TimeBuiltin::FormatTime => format_time(args)?.into(),
        TimeBuiltin::ParseTime => {
            unix_seconds(&parse::unix_time(args.text(0)?, args.optional_text(1)?)?)?
        }
        TimeBuiltin::DateParts => date_parts(args)?.into(),
    })
}

fn unix_seconds(datetime: &Datetime) -> Result<Value> {
    datetime.instant().in_units_of(Duration::SECOND).map(Value::from)
}

fn in_units(args: &Args) -> Result<f64> {
    let Some(Time::Duration(duration)) = Time::of(args.get(0)) else {
        return Err(args.mismatch(0, "a duration"));
    };
    duration.in_units_of(match args.text(1)?.as_str() {
        "weeks" => Duration::WEEK,
        "days" => Duration::DAY,
        "hours" => Duration::HOUR,
        "minutes" => Duration::MINUTE,
        "seconds" => Duration::SECOND,
        "milliseconds" => Duration::MILLISECOND,
        _ => {
            let fault = "must be weeks, days, hours, minutes, seconds or milliseconds";
            return Err(args.invalid(1, fault));
        }
    })
}

fn format_time(args: &Args) -> Result<String> {
    let moment = moment_or_seconds(args, 0)?;
    match (args.optional_text(1)?, Number::of(args.get(0))) {
        (Some(pattern), _) => format::by_pattern(&moment, pattern),
        (None, Some(_)) => format::by_pattern(&moment, "%FT%TZ"),
        (None, None) => Ok(Time::from(moment).to_string()),
    }
}

fn date_parts(args: &Args) -> Result<Map> {
    let moment = moment_or_seconds(args, 0)?;
    let date = moment.date();
    let mut parts = Map::new();
    parts.insert("year", i64::from(date.year()));
    parts.insert("month", i64::from(date.month()));
    parts.insert("day", i64::from(date.day()));
    if let Moment::Datetime(datetime) = &moment {
        let local = datetime.local();
        parts.insert("hour", i64::from(local.hour()));
        parts.insert("minute", i64::from(local.minute()));
        parts.insert("second", i64::from(local.second()));
    }
    if let Some(time) = Time::of(args.get(0)) {
        parts.insert("weekday", i64::from(date.weekday().to_monday_one_offset()));
        parts.insert("yearday", i64::from(date.day_of_year()));
        if let Time::Datetime(datetime) = time {
            parts.insert("zone", datetime.zone().to_string());
        }
    }
    Ok(parts)
}

// Each of these reads the argument at a position.

fn datetime<'a>(args: &'a Args, position: usize) -> Result<&'a Datetime> {
    match Time::of(args.get(position)) {
        Some(Time::Datetime(datetime)) => Ok(datetime),
        _ => Err(args.mismatch(position, "a datetime")),
    }
}

fn moment(args: &Args, position: usize) -> Result<Moment> {
    Moment::of(args.get(position)).ok_or_else(|| args.mismatch(position, "a date or a datetime"))
}

fn moment_or_seconds(args: &Args, position: usize) -> Result<Moment> {
    match Number::of(args.get(position)) {
        Some(seconds) => Datetime::from_unix(seconds, Zone::UTC).map(Moment::Datetime),
        None => Moment::of(args.get(position))
            .ok_or_else(|| args.mismatch(position, "a date, a datetime or Unix seconds")),
    }
}

fn zone(args: &Args, position: usize) -> Result<Option<Zone>> {
    match args.get(position) {
        Value::Nothing => Ok(None),
        Value::Text(name) => Zone::named(name).map(Some),
        other => fail!("{}: the zone must be text, got {}", args.name(), other.type_name()),
    }
}
