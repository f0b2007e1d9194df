//! Reading a date or a datetime by a pattern.

use jiff::civil::Date;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

use super::pattern::{Kind, Piece, pieces};
use crate::error::{Error, Result};
use crate::ops::{self, Number};
use crate::time::{Datetime, Duration, Zone, in_range, iso};

pub(super) fn date(text: &str, pattern: Option<&str>) -> Result<Date> {
    match pattern {
        None => iso::date(text),
        Some(pattern) => Ok(datetime(text, Some(pattern), None)?.local().date()),
    }
}

pub(super) fn datetime(text: &str, pattern: Option<&str>, zone: Option<Zone>) -> Result<Datetime> {
    let Some(pattern) = pattern else { return iso::datetime(text, zone) };
    let reader = Reader { text: text.trim(), pattern };
    let (fields, placing) = reader.read()?;
    let offset = match (placing.offset, placing.abbreviation) {
        (None, Some("UTC" | "GMT")) => Some(Offset::UTC),
        (None, Some(_)) => return Err(reader.miss("without %z, %Z reads only UTC and GMT")),
        (offset, _) => offset,
    };
    let zone = zone.or(offset.map(Zone::fixed)).unwrap_or(Zone::UTC);
    if let Some(seconds) = placing.unix_seconds {
        let fraction = jiff::SignedDuration::new(0, fields.subsec_nanosecond().unwrap_or(0));
        let whole = Duration::SECOND.times(Number::Int(seconds))?;
        return Datetime::at(whole.plus(fraction.into())?, zone);
    }
    let local = fields.to_datetime().map_err(|fault| reader.miss(fault))?;
    let date = in_range(Some(local.date()))?;
    match offset {
        Some(offset) => Datetime::at_offset(local, offset, zone),
        None => Datetime::stated(date, fields.hour().map(|_| local.time()), zone),
    }
}

/// What `parse_time` reads. With no pattern, that is less than `datetime` does.
pub(super) fn unix_time(text: &str, pattern: Option<&str>) -> Result<Datetime> {
    let bytes = text.trim().as_bytes();
    let is_in_full = (bytes.get(10), bytes.get(16)) == (Some(&b'T'), Some(&b':'));
    if pattern.is_none() && (!is_in_full || bytes.ends_with(b"]")) {
        return Err(iso::mismatch(text, "YYYY-MM-DDTHH:MM:SS, with an optional Z or offset"));
    }
    datetime(text, pattern, None)
}

/// The fields that place a time on the globe. jiff reads no abbreviation, only one form of offset
/// for each specifier, and no Unix time on the last day of the year 9999.
#[derive(Default)]
struct Placing<'a> {
    offset: Option<Offset>,
    abbreviation: Option<&'a str>,
    unix_seconds: Option<i64>,
}

impl<'a> Placing<'a> {
    /// Reads one field from the start of `text`, and gives the rest.
    fn read(&mut self, kind: Kind, text: &'a str) -> Option<&'a str> {
        let (offset, rest) = match (text.strip_prefix('Z'), iso::leading_offset(text)) {
            (Some(rest), _) => (Some(Offset::UTC), rest),
            (None, Some((offset, rest))) => (Some(offset), rest),
            (None, None) => (None, text),
        };
        if kind == Kind::Offset {
            self.offset = Some(offset?);
            return Some(rest);
        }
        if kind == Kind::Abbreviation {
            // Many zones are abbreviated to their offset.
            let rest = rest.trim_start_matches(|each: char| each.is_ascii_alphabetic());
            self.abbreviation = Some(text.strip_suffix(rest).filter(|name| !name.is_empty())?);
            return Some(rest);
        }
        let digits = text.strip_prefix('-').unwrap_or(text);
        let rest = digits.trim_start_matches(|each: char| each.is_ascii_digit());
        self.unix_seconds = Some(text.strip_suffix(rest)?.parse().ok()?);
        Some(rest)
    }
}

struct Reader<'a> {
    text: &'a str,
    pattern: &'a str,
}

impl<'a> Reader<'a> {
    /// Reads the fields of a [`Placing`] here, and hands jiff a pattern that has their text in
    /// place of their specifiers.
    fn read(&self) -> Result<(BrokenDownTime, Placing<'a>)> {
        let mut placing = Placing::default();
        let mut for_jiff = String::new();
        let mut rest = self.text;
        let mut pattern_read = 0;
        for Piece { text, kind } in pieces(self.pattern).collect::<Result<Vec<_>>>()? {
            if matches!(kind, Kind::Literal | Kind::Calendar | Kind::Clock) {
                for_jiff.push_str(text);
                continue;
            }
            let before = for_jiff.get(pattern_read..).unwrap_or_default();
            let (_, length) =
                BrokenDownTime::parse_prefix(before, rest).map_err(|fault| self.miss(fault))?;
            let field = rest.get(length..).unwrap_or_default();
            rest = placing
                .read(kind, field)
                .ok_or_else(|| self.miss(format!("nothing fits {}", ops::excerpt(text))))?;
            for_jiff.push_str(field.strip_suffix(rest).unwrap_or_default());
            pattern_read = for_jiff.len();
        }
        let fields =
            BrokenDownTime::parse(for_jiff, self.text).map_err(|fault| self.miss(fault))?;
        Ok((fields, placing))
    }

    #[cold]
    fn miss(&self, reason: impl ToString) -> Error {
        // jiff may quote all the text that is left, so its reason is cut short.
        let reason = reason.to_string();
        let reason = reason.trim_start_matches("strptime parsing failed: ");
        iso::mismatch(self.text, &format!("{}: {reason:.160}", ops::excerpt(self.pattern)))
    }
}
