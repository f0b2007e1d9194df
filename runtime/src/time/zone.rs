//! Time zones, and offsets from UTC as text.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase, TimeZoneOffsetInfo};

use super::{Duration, iso};
use crate::error::Result;
use crate::ops;

/// UTC, a fixed offset that is not zero, or an IANA zone.
#[derive(Clone)]
pub(crate) struct Zone(TimeZone);

impl Zone {
    pub(crate) const UTC: Self = Self(TimeZone::UTC);

    pub(crate) fn fixed(offset: Offset) -> Self {
        if offset.is_zero() { Self::UTC } else { Self(TimeZone::fixed(offset)) }
    }

    /// Reads an IANA name, `UTC` or an offset.
    pub(crate) fn named(name: &str) -> Result<Self> {
        if let Some((offset, "")) = iso::leading_offset(name) {
            return Ok(Self::fixed(offset));
        }
        let found = TimeZoneDatabase::bundled().get(name).ok();
        // The database ignores case, and has a nameless stand-in for `Etc/Unknown`.
        let advice = match found.as_ref().and_then(|zone| Some((zone, zone.iana_name()?))) {
            Some((zone, spelling)) if spelling == name => return Ok(Self(zone.clone())),
            Some((_, spelling)) => format!("it is spelt \"{spelling}\""),
            None => r#"use a name such as "Europe/Rome", "UTC" or an offset like "+05:30""#.into(),
        };
        fail!("unknown time zone {}: {advice}", ops::excerpt(name))
    }

    /// `None` for a fixed offset.
    pub(super) fn name(&self) -> Option<&str> {
        self.0.iana_name()
    }

    /// The offset and its abbreviation at an instant.
    pub(super) fn at(&self, instant: Duration) -> TimeZoneOffsetInfo<'_> {
        // Timestamps end a day before the year 9999 does. No clock changes on that day.
        let first = Timestamp::MIN.as_second();
        let last = Timestamp::MAX.as_second();
        let second = instant.floor_seconds().clamp(first, last);
        self.0.to_offset_info(Timestamp::from_second(second).unwrap_or(Timestamp::MAX))
    }

    /// The offsets that a reading of the local clock may stand for.
    pub(super) fn offsets_of(&self, local: DateTime) -> AmbiguousOffset {
        self.0.to_ambiguous_timestamp(local).offset()
    }
}

/// What [`Zone::named`] reads.
impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.write_str(name),
            None => write_offset(f, self.at(Duration::ZERO).offset()),
        }
    }
}

/// `+05:30`, with seconds if it has any.
pub(super) fn write_offset(f: &mut fmt::Formatter<'_>, offset: Offset) -> fmt::Result {
    let sign = if offset.is_negative() { '-' } else { '+' };
    let seconds = offset.seconds().unsigned_abs();
    write!(f, "{sign}{:02}:{:02}", seconds / 3600, seconds / 60 % 60)?;
    match seconds % 60 {
        0 => Ok(()),
        rest => write!(f, ":{rest:02}"),
    }
}
