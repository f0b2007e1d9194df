//! Stepping and truncating by the units of the calendar and the clock.
//!
//! Invariant: a calendar unit works on the local day and keeps the local time, and a clock unit
//! works on elapsed time.

use jiff::Span;
use jiff::civil::Date;

use crate::builtins::Args;
use crate::error::Result;
use crate::ops::Number;
use crate::time::{Datetime, Duration, Time, date_after, in_range};
use crate::value::Value;

/// A date or a datetime.
#[derive(Clone)]
pub(super) enum Moment {
    Date(Date),
    Datetime(Datetime),
}

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Months(i8),
    Days(i8),
    Elapsed(Duration),
}

impl Unit {
    /// Reads the name of a unit that suits `moment`.
    pub(super) fn from_argument(args: &Args, position: usize, moment: &Moment) -> Result<Self> {
        let has_clock = matches!(moment, Moment::Datetime(_));
        Ok(match args.text(position)?.as_str() {
            "year" => Self::Months(12),
            "quarter" => Self::Months(3),
            "month" => Self::Months(1),
            "week" => Self::Days(7),
            "day" => Self::Days(1),
            "hour" if has_clock => Self::Elapsed(Duration::HOUR),
            "minute" if has_clock => Self::Elapsed(Duration::MINUTE),
            "second" if has_clock => Self::Elapsed(Duration::SECOND),
            _ => {
                let fault = "must be year, quarter, month, week or day, \
                             or for a datetime hour, minute or second";
                return Err(args.invalid(position, fault));
            }
        })
    }
}

impl Moment {
    pub(super) fn of(value: &Value) -> Option<Self> {
        match Time::of(value)? {
            Time::Date(date) => Some(Self::Date(*date)),
            Time::Datetime(datetime) => Some(Self::Datetime(datetime.clone())),
            Time::Duration(_) => None,
        }
    }

    pub(super) fn date(&self) -> Date {
        match self {
            Self::Date(date) => *date,
            Self::Datetime(datetime) => datetime.local().date(),
        }
    }

    /// The moment `count` units later.
    pub(super) fn step(&self, unit: Unit, count: i64) -> Result<Time> {
        let span = match unit {
            // Looking the local time up again would move the second of two equal ones to the first.
            _ if count == 0 => return Ok(self.clone().into()),
            Unit::Elapsed(length) => return self.after(length.times(Number::Int(count))?),
            Unit::Months(months) => Span::new().try_months(count.saturating_mul(months.into())),
            Unit::Days(days) => Span::new().try_days(count.saturating_mul(days.into())),
        };
        let date = in_range(span.and_then(|span| self.date().checked_add(span)).ok())?;
        match self {
            Self::Date(_) => Ok(Time::Date(date)),
            Self::Datetime(datetime) => {
                let local = date.to_datetime(datetime.local().time());
                Datetime::reached(local, datetime.zone().clone()).map(Time::Datetime)
            }
        }
    }

    fn after(&self, elapsed: Duration) -> Result<Time> {
        match self {
            Self::Date(date) => date_after(*date, elapsed).map(Time::Date),
            Self::Datetime(datetime) => datetime.after(elapsed).map(Time::Datetime),
        }
    }

    /// The start of the unit that the moment lies in.
    pub(super) fn truncate(&self, unit: Unit) -> Result<Time> {
        let date = self.date();
        let first = match (unit, self) {
            (Unit::Elapsed(length), Self::Datetime(datetime)) => {
                return datetime.floor(length).map(Time::Datetime);
            }
            (Unit::Elapsed(_), Self::Date(_)) => Ok(date),
            (Unit::Months(months), _) => {
                Date::new(date.year(), date.month() - (date.month() - 1) % months, 1)
            }
            (Unit::Days(days), _) => {
                date.checked_sub(Span::new().days(date.weekday().to_monday_zero_offset() % days))
            }
        };
        let first = in_range(first.ok())?;
        match self {
            Self::Date(_) => Ok(Time::Date(first)),
            Self::Datetime(datetime) => {
                Datetime::stated(first, None, datetime.zone().clone()).map(Time::Datetime)
            }
        }
    }
}

impl From<Moment> for Time {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::Date(date) => Self::Date(date),
            Moment::Datetime(datetime) => Self::Datetime(datetime),
        }
    }
}
