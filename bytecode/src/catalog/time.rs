builtins! {
    /// Dates, datetimes and durations.
    TimeBuiltin {
        /// A calendar day: from a year, a month and a day, from `YYYY-MM-DD`, or from a datetime
        /// in its own zone.
        ///
        /// ```synsema
        /// assert_eq(date(2027, 5, 9), date("2027-05-09"))
        /// ```
        Date = date("value, month?, day?"),
        /// An instant in a zone: from ISO 8601 text, Unix seconds, a date, or a year, a month and a
        /// day with an optional hour, minute and second.
        ///
        /// The last argument may be a zone: an IANA name, an offset, or `"UTC"`, the default. A
        /// local time that the clocks skip is an error, and one that they repeat is the earlier.
        ///
        /// ```synsema
        /// assert_eq(datetime(2027, 5, 9, 14, 0, "Europe/Rome"), datetime("2027-05-09T12:00Z"))
        /// ```
        Datetime = datetime("value, more..."),
        /// Elapsed time: the sum of the amounts, which may be negative or fractional.
        ///
        /// ```synsema
        /// assert_eq(text(duration(days = 1, hours = 2.5)), "P1DT2H30M")
        /// ```
        Duration = duration(
            "days? = 0, hours? = 0, minutes? = 0, seconds? = 0, milliseconds? = 0, weeks? = 0"
        ),
        /// Moves a date or a datetime by calendar days. The local time stays across a clock change.
        ///
        /// ```synsema
        /// assert_eq(add_days(date(2027, 1, 1), -1), date(2026, 12, 31))
        /// ```
        AddDays = add_days("t, n"),
        /// Moves a date or a datetime by months. A day past the month's end becomes its last day.
        ///
        /// ```synsema
        /// assert_eq(add_months(date(2027, 1, 31), 1), date(2027, 2, 28))
        /// ```
        AddMonths = add_months("t, n"),
        /// The start of the `"year"`, `"quarter"`, `"month"`, `"week"` (a Monday) or `"day"`, or of
        /// a datetime's `"hour"`, `"minute"` or `"second"`.
        ///
        /// ```synsema
        /// assert_eq(truncate(date(2027, 5, 9), "quarter"), date(2027, 4, 1))
        /// ```
        Truncate = truncate("t, unit"),
        /// The dates or datetimes from `start` to `end`, both included; at most a million.
        ///
        /// `step` is a unit that `truncate` takes, `"day"` by default, or a positive duration.
        ///
        /// ```synsema
        /// assert_eq(length(date_range(date(2027, 1, 1), date(2027, 12, 31), "month")), 12)
        /// ```
        DateRange = date_range("start, end, step?"),
        /// The same instant in another zone.
        ///
        /// ```synsema
        /// assert_eq(text(to_timezone(datetime(0), "+05:30")), "1970-01-01T05:30:00+05:30")
        /// ```
        ToTimezone = to_timezone("datetime, zone"),
        /// A datetime as Unix seconds, a float.
        ///
        /// ```synsema
        /// assert_eq(timestamp(datetime("1970-01-02")), 86400.0)
        /// ```
        Timestamp = timestamp("datetime"),
        /// A duration as a float of `"weeks"`, `"days"`, `"hours"`, `"minutes"`, `"seconds"` or
        /// `"milliseconds"`.
        ///
        /// ```synsema
        /// assert_eq(in_units(duration(minutes = 90), "hours"), 1.5)
        /// ```
        InUnits = in_units("duration, unit"),
        /// Reads a date by a strftime pattern, or as `date` does if there is none.
        ///
        /// ```synsema
        /// assert_eq(parse_date("9 May 2027", "%d %B %Y"), date(2027, 5, 9))
        /// ```
        ParseDate = parse_date("text, pattern?"),
        /// Reads a datetime by a strftime pattern, or as `datetime` does if there is none.
        ///
        /// Text with no offset is local time in `zone`, UTC by default. Text with one is converted
        /// to `zone`, if that is given.
        ///
        /// ```synsema
        /// let t be parse_datetime("09/05/2027 18:30", "%d/%m/%Y %H:%M", "America/Lima")
        /// assert_eq(t, datetime("2027-05-09T23:30Z"))
        /// ```
        ParseDatetime = parse_datetime("text, pattern?, zone?"),
        /// Writes a date, a datetime or Unix seconds by a strftime pattern, with English names.
        ///
        /// With no pattern it gives ISO 8601. Unix seconds are shown in UTC.
        ///
        /// ```synsema
        /// assert_eq(format_time(date(2027, 5, 9), "%A %-d %B"), "Sunday 9 May")
        /// ```
        FormatTime = format_time("t, pattern?"),
        /// Reads Unix seconds, as a float, from `YYYY-MM-DDTHH:MM:SS` or by a strftime pattern.
        /// Text with no offset is in UTC.
        ///
        /// ```synsema
        /// assert_eq(parse_time("1970-01-01T00:01:00Z"), 60.0)
        /// ```
        ParseTime = parse_time("text, pattern?"),
        /// A map of `year`, `month` and `day`, with `hour`, `minute` and `second` for Unix seconds
        /// or a datetime.
        ///
        /// A date or a datetime adds `weekday` (Monday is 1) and `yearday`, and a datetime `zone`.
        ///
        /// ```synsema
        /// assert_eq(date_parts(date(2027, 5, 9))["weekday"], 7)
        /// ```
        DateParts = date_parts("t"),
    }
}
