//! Writing a date or a datetime by a pattern.

use jiff::fmt::strtime::BrokenDownTime;

use super::Moment;
use super::pattern::{Kind, Piece, pieces, unknown};
use crate::builtins::room;
use crate::error::Result;
use crate::ops;

pub(super) fn by_pattern(moment: &Moment, pattern: &str) -> Result<String> {
    let fields = match moment {
        Moment::Date(date) => BrokenDownTime::from(*date),
        Moment::Datetime(datetime) => {
            let mut fields = BrokenDownTime::from(datetime.local());
            fields.set_offset(Some(datetime.offset()));
            fields
        }
    };
    let mut written = String::new();
    for piece in pieces(pattern) {
        let Piece { text, kind } = piece?;
        let filled = match (kind, moment) {
            (Kind::Literal, _) => text.to_owned(),
            (Kind::Abbreviation, Moment::Datetime(datetime)) => datetime.abbreviation(),
            (Kind::UnixSeconds, Moment::Datetime(datetime)) => {
                datetime.instant().floor_seconds().to_string()
            }
            (Kind::Calendar, _) | (_, Moment::Datetime(_)) => {
                fields.to_string(text).map_err(|_| unknown(text))?
            }
            (_, Moment::Date(_)) => {
                fail!("format_time: {} needs a datetime, got a date", ops::excerpt(text))
            }
        };
        room::push_text(&mut written, &filled)?;
    }
    Ok(written)
}
