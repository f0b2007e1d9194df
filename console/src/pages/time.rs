//! Times, in words that need no time zone.

use std::time::SystemTime;

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<time datetime="{{ exact }}" title="{{ exact }}">{{ words }}</time>"#
)]
pub(super) struct Time {
    exact: String,
    words: String,
}

impl HtmlSafe for Time {}

impl Time {
    /// As in `5 minutes ago` or `in 23 hours`.
    pub(super) fn relative(time: SystemTime) -> Self {
        Self::from_now(Timestamp::try_from(time).unwrap_or_default())
    }

    fn from_now(time: Timestamp) -> Self {
        let words = describe(time.as_second() - Timestamp::now().as_second());
        Self { exact: format!("{time:.0}"), words }
    }

    /// As [`Self::relative`], of a time that the toolbox has written.
    pub(super) fn relative_of(written: &str) -> Self {
        Self::from_now(written.parse().unwrap_or_default())
    }

    /// As in `2026-03-01 09:30:00`, in UTC.
    pub(super) fn exact_of(written: &str) -> Self {
        let time = written.parse::<Timestamp>().unwrap_or_default();
        Self { exact: time.to_string(), words: time.strftime("%F %T").to_string() }
    }
}

fn describe(seconds_ahead: i64) -> String {
    let (count, unit) = match seconds_ahead.unsigned_abs() / 60 {
        0 if seconds_ahead > 0 => return "within a minute".to_owned(),
        0 => return "just now".to_owned(),
        minutes @ 1..60 => (minutes, "minute"),
        minutes @ 60..2880 => (minutes / 60, "hour"),
        minutes => (minutes / 1440, "day"),
    };
    let plural = if count == 1 { "" } else { "s" };
    if seconds_ahead > 0 {
        format!("in {count} {unit}{plural}")
    } else {
        format!("{count} {unit}{plural} ago")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_time_is_told_in_its_largest_unit() {
        let words = [-5, -60, 30, 86_399, -200_000].map(super::describe);
        assert_eq!(
            words,
            ["just now", "1 minute ago", "within a minute", "in 23 hours", "2 days ago"]
        );
    }
}
