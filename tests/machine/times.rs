//! Dates, datetimes and durations at their edges: the ends of the calendar, odd clock changes and
//! bad input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use synsema_runtime::{Budgets, Gate, Host, call};

use crate::compiled;

/// What a tool that gives this expression answers, or its error.
#[cfg(test)]
fn answer(expression: &str) -> Result<String, String> {
    let program = compiled(&format!("export task answer()\n    give {expression}\n"));
    let returned =
        call(&program, &mut Gate::new(Host::new("/")), Budgets::default(), "answer", "{}");
    returned.map(|returned| returned.output).map_err(|error| error.to_string())
}

/// Each line is an expression, and then `=> its display form` or `!! a part of its error`.
#[cfg(test)]
fn check(table: &str) {
    for line in table.trim().lines().map(str::trim) {
        let (expression, expected) = line.split_once(" => ").or(line.split_once(" !! ")).unwrap();
        let found = answer(&format!("text({expression})"));
        let holds = match &found {
            Ok(shown) => line.contains(" => ") && shown == expected,
            Err(error) => line.contains(" !! ") && error.contains(expected),
        };
        assert!(holds, "{line}\nfound {found:?}");
    }
}

#[test]
fn a_tool_answers_with_times_as_json_strings() {
    assert_eq!(answer("date(2027, 5, 9)").unwrap(), r#""2027-05-09""#);
    let inside = answer(r#"{"at": datetime(0), "for": [duration(1)]}"#).unwrap();
    assert_eq!(inside, r#"{"at": "1970-01-01T00:00:00Z", "for": ["P1D"]}"#);
}

#[test]
fn the_calendar_works_to_its_ends_and_no_further() {
    check(
        r#"
        datetime("9999-12-31T23:59:59.999999999Z") => 9999-12-31T23:59:59.999999999Z
        datetime(9999, 12, 31, 23, "America/Lima") => 9999-12-31T23:00:00-05:00[America/Lima]
        datetime(9999, 12, 31, 23, "Australia/Sydney") => 9999-12-31T23:00:00+11:00[Australia/Sydney]
        format_time(253402300799, "%F %T %s %Z") => 9999-12-31 23:59:59 253402300799 UTC
        parse_time("253402300799", "%s") => 253402300799.0
        datetime(1, 1, 1, "Europe/Rome") => 0001-01-01T00:00:00+00:49:56[Europe/Rome]
        date(9999, 12, 31) - date(1, 1, 1) => P3652058D
        date(1, 1, 1) + duration(3652058) => 9999-12-31
        date_range(date(9999, 12, 30), date(9999, 12, 31)) => [9999-12-30, 9999-12-31]
        date(9999, 12, 31) + duration(1) !! out of range
        datetime(253402300800) !! out of range
        datetime(-1e300) !! out of range
        datetime(nan) !! finite
        add_days(date(1, 1, 1), -400) !! out of range
        add_months(datetime(0), 9223372036854775807) !! out of range
        duration(weeks = 10 ** 30) !! out of range
        duration(1) / 1e-300 !! out of range
        date(10 ** 30, 1, 1) !! not a valid calendar date
        "#,
    );
}

#[test]
fn calendar_steps_cross_odd_clock_changes() {
    check(
        r#"
        datetime(date(2018, 11, 4), "America/Sao_Paulo") => 2018-11-04T01:00:00-02:00[America/Sao_Paulo]
        datetime("2018-11-04T00:00", "America/Sao_Paulo") !! does not exist
        parse_datetime("2018-11-04 00:30", "%F %R", "America/Sao_Paulo") !! does not exist
        truncate(datetime("2018-11-04T12:00[America/Sao_Paulo]"), "day") => 2018-11-04T01:00:00-02:00[America/Sao_Paulo]
        add_days(datetime("2011-12-29T10:00[Pacific/Apia]"), 1) => 2011-12-31T10:00:00+14:00[Pacific/Apia]
        truncate(datetime("2025-10-05T02:45[Australia/Lord_Howe]"), "hour") => 2025-10-05T02:30:00+11:00[Australia/Lord_Howe]
        add_days(datetime("2025-10-26T02:30+01:00[Europe/Rome]"), 0) => 2025-10-26T02:30:00+01:00[Europe/Rome]
        add_days(datetime("2025-10-27T02:30[Europe/Rome]"), -1) => 2025-10-26T02:30:00+02:00[Europe/Rome]
        "#,
    );
}

#[test]
fn zones_and_iso_text_are_read_strictly() {
    check(
        r#"
        datetime(0, "-00:00") => 1970-01-01T00:00:00Z
        datetime(0, "Etc/UTC") => 1970-01-01T00:00:00+00:00[Etc/UTC]
        datetime(0, "Asia/Calcutta") => 1970-01-01T05:30:00+05:30[Asia/Calcutta]
        datetime("2025-07-01T09:00Z[Asia/Tokyo]") => 2025-07-01T18:00:00+09:00[Asia/Tokyo]
        datetime("2025-07-01T09:00[Asia/Tokyo]", "UTC") => 2025-07-01T00:00:00Z
        datetime("2025-07-01T09:00+00:00[Asia/Tokyo]") !! does not match
        datetime(0, "europe/rome") !! it is spelt "Europe/Rome"
        datetime(0, "Etc/Unknown") !! unknown time zone
        datetime(0, "../../etc/localtime") !! unknown time zone
        datetime(0, "+24:00") !! unknown time zone
        datetime(0, "+05:3") !! unknown time zone
        datetime("2025-07-01T23:59:60Z") !! does not match
        datetime("2025-07-01T09") !! does not match
        date("2025-07-01T09:00") !! does not match
        date("20250701") !! does not match
        date("2025-7-1") !! does not match
        parse_time("2025-07-01") !! does not match
        "#,
    );
}

#[test]
fn patterns_read_what_they_write() {
    check(
        r#"
        parse_datetime("2025-05-09 18:30+05:30", "%F %R%z") => 2025-05-09T18:30:00+05:30
        parse_datetime("2025-05-09 18:30Z", "%F %R%:z", "+01") => 2025-05-09T19:30:00+01:00
        parse_datetime("CEST +0200 9 May 25 6:30 pm", "%Z %z %-d %b %y %I:%M %p") => 2025-05-09T18:30:00+02:00
        parse_datetime("2025-05-09 18:30 UTC", "%F %R %Z", "Asia/Tokyo") => 2025-05-10T03:30:00+09:00[Asia/Tokyo]
        parse_datetime("2025-05-09 18:30:01.250", "%F %T%.3f") => 2025-05-09T18:30:01.250Z
        parse_datetime("2025-05-09", nothing, "+01") => 2025-05-09T00:00:00+01:00
        parse_date("2025-W01-7", "%G-W%V-%u") => 2025-01-05
        parse_date(" 9/5/2027\r\n", "%d/%m/%Y") => 2027-05-09
        parse_date("2024 366", "%Y %j") => 2024-12-31
        parse_date("2025 366", "%Y %j") !! does not match
        parse_date("Monday 2027-05-09", "%A %F") !! does not match
        parse_date("2027-05-09 and more", "%F") !! does not match
        format_time(date(1850, 3, 4), "%y %D é %%H") => 50 03/04/50 é %H
        format_time(datetime(0, "-03:00"), "%Z %-H") => -03:00 21
        format_time(1700000000.123, "%.6f") => .123000
        format_time(-0.5, "%s %T") => -1 23:59:59
        format_time(date(2027, 5, 9), "%s") !! needs a datetime
        format_time(0, "100%") !! unknown specifier "%"
        format_time(0, "%é") !! unknown specifier "%é"
        "#,
    );
}

#[test]
fn times_are_equal_and_ordered_only_within_a_type() {
    check(
        r#"
        unique([datetime(0), datetime(0, "Asia/Tokyo"), date(1970, 1, 1), duration()]) => [1970-01-01T00:00:00Z, 1970-01-01, PT0S]
        [date(1970, 1, 1) == datetime(0), duration() == 0] => [false, false]
        sort([duration(1), nothing, duration(-1)]) => [-P1D, P1D, nothing]
        max([duration(1), nothing, duration(2)]) => P2D
        sort([date(1970, 1, 1), datetime(0)]) !! cannot order
        min(date(1970, 1, 1), datetime(0)) !! cannot order
        duration(1) - datetime(0) !! Unsupported operation: duration - datetime
        1 / duration(1) !! Unsupported operation
        duration(1) / duration() !! Division by zero
        duration(seconds = 1) / 3 => PT0.333333333S
        duration(100000) * 1.1d + duration(seconds = 1e-9) => P110000DT0.000000001S
        "#,
    );
}

#[test]
fn a_range_holds_up_to_a_million_items() {
    check(
        r#"
        length(date_range(date(1, 1, 1), add_days(date(1, 1, 1), 999999))) => 1000000
        date_range(date(1, 1, 1), add_days(date(1, 1, 1), 1000000)) !! over a million
        date_range(datetime(0), datetime(1e9), duration(seconds = 1e-9)) !! over a million
        date_range(date(1, 1, 1), date(1, 1, 1), duration(hours = 36)) !! whole days
        "#,
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_display_form_reads_back(
        second in -62_135_596_800_i64..253_402_200_000,
        fraction in "[0-9]{1,9}",
        zone in "UTC|-03:30|Europe/Amsterdam|Africa/Monrovia|Australia/Lord_Howe",
    ) {
        let shown = answer(&format!("text(datetime({second}.{fraction}d, '{zone}'))")).unwrap();
        prop_assert_eq!(&answer(&format!("text(datetime('{shown}'))")).unwrap(), &shown);
    }

    #[test]
    fn no_pattern_or_text_causes_a_panic(
        pattern in "(%[-_0^#.:]{0,2}[0-9]{0,3}[a-zA-Z%é]|[ é:]){1,4}",
        text in "[-+0-9:. TZé]{0,20}",
    ) {
        let written = answer(&format!("format_time(-1.5, '{pattern}')")).unwrap_or_default();
        for text in [text, written.replace('\n', " ")] {
            let read = answer(&format!("parse_datetime('{text}', '{pattern}')"));
            let explains = |error: &str| ["does not match", "unknown specifier", "out of range"]
                .iter()
                .any(|cause| error.contains(cause));
            prop_assert!(read.as_ref().err().is_none_or(|error| explains(error)), "{read:?}");
        }
    }
}
