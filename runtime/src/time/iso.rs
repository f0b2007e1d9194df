//! Reading dates and datetimes in the forms that they display in.
//!
//! The grammar is narrower than jiff's, which also takes `20270509`, a leap second, and a datetime
//! where a date is asked for.

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

use super::{Datetime, Zone, calendar_day};
use crate::error::{Error, Result};
use crate::ops;

const DATETIME_FORM: &str = "YYYY-MM-DD[THH:MM[:SS]], with an optional offset and [zone]";

/// Reads `YYYY-MM-DD`.
pub(crate) fn date(text: &str) -> Result<Date> {
    match leading_day(text.trim()) {
        Some((parts, "")) => real_day(text, parts),
        _ => Err(mismatch(text, "YYYY-MM-DD")),
    }
}

/// Reads a datetime. `zone` places a local time, and converts one that the text itself places.
pub(crate) fn datetime(text: &str, zone: Option<Zone>) -> Result<Datetime> {
    let written = Written::read(text.trim()).ok_or_else(|| mismatch(text, DATETIME_FORM))?;
    let date = real_day(text, written.day)?;
    let local = date.to_datetime(written.time.unwrap_or_default());
    let placed = match (written.suffix, written.zone.map(Zone::named).transpose()?) {
        (Suffix::None, None) => {
            return Datetime::stated(date, written.time, zone.unwrap_or(Zone::UTC));
        }
        (Suffix::None, Some(own)) => Datetime::stated(date, written.time, own)?,
        (Suffix::Z, own) => Datetime::at_offset(local, Offset::UTC, own.unwrap_or(Zone::UTC))?,
        (Suffix::Offset(offset), None) => Datetime::at_offset(local, offset, Zone::fixed(offset))?,
        (Suffix::Offset(offset), Some(own)) => {
            let placed = Datetime::at_offset(local, offset, own.clone())?;
            if own.at(placed.instant()).offset() != offset {
                fail!("the offset in {} does not match {own} at that time", ops::excerpt(text));
            }
            placed
        }
    };
    match zone {
        Some(zone) => placed.in_zone(zone),
        None => Ok(placed),
    }
}

/// The error for text that is not in the form that was asked for.
#[cold]
pub(crate) fn mismatch(text: &str, form: &str) -> Error {
    Error::new(format!("{} does not match {form}", ops::excerpt(text)))
}

fn real_day(text: &str, [year, month, day]: [i32; 3]) -> Result<Date> {
    calendar_day(year.into(), month.into(), day.into())
        .ok_or_else(|| mismatch(text, "any day: it is not a valid calendar date"))
}

/// The parts of a datetime's text.
struct Written<'a> {
    day: [i32; 3],
    time: Option<Time>,
    suffix: Suffix,
    zone: Option<&'a str>,
}

/// What follows the time. Unlike `+00:00`, a `Z` makes no claim about the zone in brackets.
enum Suffix {
    None,
    Z,
    Offset(Offset),
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (text, zone) = match text.split_once('[') {
            Some((text, zone)) => (text, Some(zone.strip_suffix(']')?)),
            None => (text, None),
        };
        let (day, rest) = leading_day(text)?;
        if rest.is_empty() {
            return Some(Self { day, time: None, suffix: Suffix::None, zone });
        }
        let (time, rest) = leading_time(rest.strip_prefix(['T', ' '])?)?;
        let suffix = match (rest, leading_offset(rest)) {
            ("", _) => Suffix::None,
            ("Z", _) => Suffix::Z,
            (_, Some((offset, ""))) => Suffix::Offset(offset),
            _ => return None,
        };
        Some(Self { day, time: Some(time), suffix, zone })
    }
}

// Each of these reads the start of a text, and gives what it read and the rest.

fn leading_day(text: &str) -> Option<([i32; 3], &str)> {
    let (year, rest) = leading_digits(text, 4)?;
    let (month, rest) = leading_field(rest, "-")?;
    let (day, rest) = leading_field(rest, "-")?;
    Some(([year, month.into(), day.into()], rest))
}

fn leading_time(text: &str) -> Option<(Time, &str)> {
    let (hour, rest) = leading_field(text, "")?;
    let (minute, rest) = leading_field(rest, ":")?;
    let (second, (fraction, rest)) = match leading_field(rest, ":") {
        Some((second, rest)) => (second, leading_fraction(rest).unwrap_or((0, rest))),
        None => (0, (0, rest)),
    };
    Some((Time::new(hour, minute, second, fraction).ok()?, rest))
}

/// In nanoseconds. Finer digits are dropped.
fn leading_fraction(text: &str) -> Option<(i32, &str)> {
    let digits = text.strip_prefix('.')?;
    let rest = digits.trim_start_matches(|each: char| each.is_ascii_digit());
    let kept = (digits.len() - rest.len()).min(9);
    let (fraction, _) = leading_digits(digits, kept)?;
    Some(((kept..9).fold(fraction, |fraction, _| fraction * 10), rest))
}

/// `+05`, `-0300`, `+05:30` or `+00:49:56`.
pub(crate) fn leading_offset(text: &str) -> Option<(Offset, &str)> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let (hours, rest) = leading_field(text.strip_prefix(['+', '-'])?, "")?;
    let separator = if rest.starts_with(':') { ":" } else { "" };
    let (minutes, rest) = leading_field(rest, separator).unwrap_or((0, rest));
    let (seconds, rest) = leading_field(rest, separator).unwrap_or((0, rest));
    let length = Time::new(hours, minutes, seconds, 0).ok()?.duration_since(Time::midnight());
    Some((Offset::try_from(length * sign).ok()?, rest))
}

/// A separator and two digits.
fn leading_field<'a>(text: &'a str, separator: &str) -> Option<(i8, &'a str)> {
    let (number, rest) = leading_digits(text.strip_prefix(separator)?, 2)?;
    Some((number.try_into().ok()?, rest))
}

fn leading_digits(text: &str, count: usize) -> Option<(i32, &str)> {
    let (digits, rest) = text.split_at_checked(count)?;
    let number = digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()));
    Some((number?, rest))
}
