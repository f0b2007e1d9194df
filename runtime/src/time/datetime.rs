//! An instant in a zone.
//!
//! Invariant: the offset is the zone's at that instant. It is kept beside the local time, and not
//! as jiff's `ZonedDateTime`, because that type cannot hold the last day of the year 9999.

use std::fmt;

use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset};

use super::zone::write_offset;
use super::{Duration, Zone, in_range, out_of_range};
use crate::error::Result;
use crate::ops::Number;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

#[derive(Clone)]
pub(crate) struct Datetime {
    local: DateTime,
    offset: Offset,
    zone: Zone,
}

impl Datetime {
    /// The instant that lies this long after 1970 began in UTC.
    pub(crate) fn at(instant: Duration, zone: Zone) -> Result<Self> {
        let offset = zone.at(instant).offset();
        let local = EPOCH.checked_add(instant.plus(offset.into())?.signed());
        let local = local.map_err(|_| out_of_range())?;
        in_range(Some(local.date()))?;
        Ok(Self { local, offset, zone })
    }

    pub(crate) fn from_unix(seconds: Number, zone: Zone) -> Result<Self> {
        Self::at(Duration::SECOND.times(seconds)?, zone)
    }

    /// The instant at which a clock with this offset reads `local`, as seen in `zone`.
    pub(crate) fn at_offset(local: DateTime, offset: Offset, zone: Zone) -> Result<Self> {
        Self::at(since_epoch(local).minus(offset.into())?, zone)
    }

    /// A local time that was spelt out, so one that the clocks skip is a mistake. With no time of
    /// day it is the start of the day.
    pub(crate) fn stated(date: Date, time: Option<jiff::civil::Time>, zone: Zone) -> Result<Self> {
        let local = date.to_datetime(time.unwrap_or_default());
        if time.is_some() && matches!(zone.offsets_of(local), AmbiguousOffset::Gap { .. }) {
            fail!("{local} does not exist in {zone}: the clocks skip it");
        }
        Self::reached(local, zone)
    }

    /// A local time that a calendar step landed on. A skipped one moves later by the length of the
    /// gap, and a repeated one is the earlier: both follow from the offset before the change.
    pub(crate) fn reached(local: DateTime, zone: Zone) -> Result<Self> {
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = zone.offsets_of(local);
        Self::at_offset(local, offset, zone)
    }

    /// The time since 1970 began in UTC.
    pub(crate) fn instant(&self) -> Duration {
        (self.local.duration_since(EPOCH) - self.offset.duration_since(Offset::UTC)).into()
    }

    pub(crate) fn local(&self) -> DateTime {
        self.local
    }

    pub(crate) fn offset(&self) -> Offset {
        self.offset
    }

    pub(crate) fn zone(&self) -> &Zone {
        &self.zone
    }

    /// Such as `CEST`. A fixed offset stands for itself.
    pub(crate) fn abbreviation(&self) -> String {
        match self.zone.name() {
            Some(_) => self.zone.at(self.instant()).abbreviation().to_owned(),
            None => self.zone.to_string(),
        }
    }

    pub(crate) fn after(&self, elapsed: Duration) -> Result<Self> {
        Self::at(self.instant().plus(elapsed)?, self.zone.clone())
    }

    /// The start of the local hour, minute or second. In a repeated hour it stays on its own side
    /// of the clock change.
    pub(crate) fn floor(&self, unit: Duration) -> Result<Self> {
        let excess = since_epoch(self.local).nanoseconds().rem_euclid(unit.nanoseconds());
        let same_clock = self.after(Duration::from_nanoseconds(Some(-excess))?)?;
        if same_clock.offset == self.offset {
            return Ok(same_clock);
        }
        Self::reached(
            self.local - Duration::from_nanoseconds(Some(excess))?.signed(),
            self.zone.clone(),
        )
    }

    pub(crate) fn in_zone(&self, zone: Zone) -> Result<Self> {
        Self::at(self.instant(), zone)
    }
}

/// The time from the start of 1970 to a reading of the same clock.
pub(super) fn since_epoch(local: DateTime) -> Duration {
    local.duration_since(EPOCH).into()
}

impl fmt::Display for Datetime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = match self.local.subsec_nanosecond() {
            0 => 0,
            fraction if fraction % 1_000_000 == 0 => 3,
            fraction if fraction % 1_000 == 0 => 6,
            _ => 9,
        };
        write!(f, "{:.digits$}", self.local)?;
        match self.zone.name() {
            Some("UTC") => f.write_str("Z"),
            Some(name) => write_offset(f, self.offset).and_then(|()| write!(f, "[{name}]")),
            None => write_offset(f, self.offset),
        }
    }
}
