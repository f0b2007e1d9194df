//! Dates, datetimes and durations.
//!
//! Invariant: nothing here reads a clock, a file or a variable. The zones are compiled in, so a
//! program gives the same answer on every machine.
//!
//! Invariant: every day lies in the years 0 to 9999, so every display form reads back.

mod datetime;
mod duration;
pub(crate) mod iso;
mod zone;

use std::cmp::Ordering;
use std::fmt;

use jiff::civil::Date;

pub(crate) use datetime::Datetime;
pub(crate) use duration::Duration;
pub(crate) use zone::Zone;

use crate::error::{Error, Result};
use crate::value::Value;

/// The three types share one variant of [`Value`], which keeps its clone and drop small.
#[derive(Clone)]
pub(crate) enum Time {
    Date(Date),
    Datetime(Datetime),
    Duration(Duration),
}

impl Time {
    pub(crate) fn of(value: &Value) -> Option<&Self> {
        match value {
            Value::Time(time) => Some(time),
            _ => None,
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Date(_) => "date",
            Self::Datetime(_) => "datetime",
            Self::Duration(_) => "duration",
        }
    }

    /// Where it lies among the values of its type: the time since 1970 began, or its own length.
    pub(crate) fn position(&self) -> Duration {
        match self {
            Self::Date(date) => datetime::since_epoch((*date).into()),
            Self::Datetime(datetime) => datetime.instant(),
            Self::Duration(duration) => *duration,
        }
    }

    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub(crate) fn equals(&self, other: &Self) -> bool {
        self.is_same_type(other) && self.position() == other.position()
    }

    pub(crate) fn compare(&self, other: &Self) -> Result<Ordering> {
        if !self.is_same_type(other) {
            fail!("cannot order {} against {}", self.type_name(), other.type_name());
        }
        Ok(self.position().cmp(&other.position()))
    }
}

/// ISO 8601, in ASCII that JSON need not escape.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Date(date) => date.fmt(f),
            Self::Datetime(datetime) => datetime.fmt(f),
            Self::Duration(duration) => duration.fmt(f),
        }
    }
}

/// The day with these parts, if the calendar has it.
pub(crate) fn calendar_day(year: i64, month: i64, day: i64) -> Option<Date> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?);
    in_range(date.ok()).ok()
}

/// The day that lies a whole number of days from another.
pub(crate) fn date_after(date: Date, elapsed: Duration) -> Result<Date> {
    if !elapsed.is_whole_days() {
        fail!("a date moves only by whole days: convert it with datetime(d) first");
    }
    in_range(date.checked_add(elapsed.signed()).ok())
}

/// Passes the result of arithmetic on days, which is `None` if it overflowed.
pub(crate) fn in_range(date: Option<Date>) -> Result<Date> {
    date.filter(|date| date.year() >= 0).ok_or_else(out_of_range)
}

#[cold]
fn out_of_range() -> Error {
    Error::new("time out of range: the year must be from 0 to 9999")
}
