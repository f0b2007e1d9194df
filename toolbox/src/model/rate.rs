//! How often a user may call.

use std::fmt;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;

use super::HexDigest;

/// At most so many calls within any stretch of one period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Rate {
    pub(crate) calls: NonZeroU32,
    pub(crate) period: Period,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Period {
    Second,
    Minute,
    Hour,
    Day,
}

/// One user's calls under one rate.
pub(crate) struct Counter {
    pub(crate) id: HexDigest,
    pub(crate) rate: Rate,
}

/// Why a call may not start yet. It displays as the refusal.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RateExceeded {
    pub(crate) rate: Rate,
    pub(crate) wait: Duration,
}

impl Rate {
    /// Whether `new` allows calls that this refused, in a burst or in the long run. `None` is no rate.
    pub(crate) fn is_raised_by(self, new: Option<Self>) -> bool {
        let Some(new) = new else { return true };
        let seconds = |rate: Self| rate.period.duration().as_secs();
        let new_periods = (seconds(self) / seconds(new)).max(1);
        u64::from(new.calls.get()) * new_periods > u64::from(self.calls.get())
    }
}

impl Period {
    const ALL: [Self; 4] = [Self::Second, Self::Minute, Self::Hour, Self::Day];

    pub(crate) fn duration(self) -> Duration {
        match self {
            Self::Second => Duration::from_secs(1),
            Self::Minute => Duration::from_mins(1),
            Self::Hour => Duration::from_hours(1),
            Self::Day => Duration::from_hours(24),
        }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Second => "s",
            Self::Minute => "min",
            Self::Hour => "hour",
            Self::Day => "day",
        }
    }
}

impl TryFrom<String> for Rate {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        const FORM: &str = "`rate` must be a whole number above 0 and then `/s`, `/min`, `/hour` \
                            or `/day`, such as `60/min`";
        let (calls, unit) = written.split_once('/').ok_or(FORM)?;
        let period = Period::ALL.into_iter().find(|period| period.unit() == unit.trim());
        Ok(Self { calls: calls.trim().parse().or(Err(FORM))?, period: period.ok_or(FORM)? })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.calls, self.period.unit())
    }
}

impl fmt::Display for RateExceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Rounded up, so that a caller who waits this long is let through.
        let seconds = self.wait.as_millis().div_ceil(1000);
        let unit = if seconds == 1 { "second" } else { "seconds" };
        write!(f, "too many calls: the rate is {}; try again in {seconds} {unit}", self.rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(written: &str) -> Result<Rate, &'static str> {
        written.to_owned().try_into()
    }

    #[test]
    fn a_rate_is_a_count_and_a_period() {
        for written in ["1/s", "60/min", "500/hour", "4000000000/day"] {
            assert_eq!(rate(written).unwrap().to_string(), written);
        }
        assert_eq!(rate("60 / min"), rate("60/min"));
        for written in ["", "60", "0/s", "-1/s", "1.5/s", "60/minute", "60/min/s", "5000000000/day"]
        {
            assert!(rate(written).is_err(), "{written}");
        }
    }

    #[test]
    fn a_rate_is_wider_if_it_allows_a_larger_burst_or_more_in_the_long_run() {
        let is_wider = |new, old| rate(old).unwrap().is_raised_by(Some(rate(new).unwrap()));
        assert!(is_wider("61/min", "60/min"));
        assert!(!is_wider("60/min", "60/min"));
        assert!(is_wider("2/s", "60/min"));
        assert!(!is_wider("1/s", "60/min"));
        assert!(is_wider("61/day", "60/min"));
        assert!(!is_wider("60/day", "60/min"));
    }
}
