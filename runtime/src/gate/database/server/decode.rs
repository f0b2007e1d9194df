//! Values on their way out of PostgreSQL.
//!
//! Invariant: only NULL is missing. What has no other form here, such as a `numeric` that is NaN, is the
//! server's text.

use std::rc::Rc;

use data_encoding::HEXLOWER;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::array;
use crate::builtins::Decoder;
use crate::gate::database::rows;
use crate::gate::postgres::{ClientError, Column, Row, Type};
use crate::ops::parse_decimal;
use crate::value::{Keys, Map, Value};

/// The length of `2026-01-02 03:04:05`.
const WHOLE_SECONDS_BYTES: usize = 19;

/// Makes maps of a statement's rows, which all share one set of keys.
pub(super) struct RowReader<'a> {
    keys: Rc<Keys>,
    /// Each column's type, and the position of its key.
    columns: Vec<(&'a Type, usize)>,
    json: Decoder,
}

impl<'a> RowReader<'a> {
    pub(super) fn new(columns: &'a [Column]) -> Self {
        let (keys, _) = rows::shape(columns.iter().map(|column| column.name.as_str()));
        let position = |column: &Column| keys.position(&column.name.as_str().into()).unwrap_or(0);
        let columns = columns.iter().map(|column| (&column.kind, position(column))).collect();
        Self { keys, columns, json: Decoder::new(false) }
    }

    pub(super) fn read(&mut self, row: &Row) -> Result<Map, ClientError> {
        let mut values = Vec::with_capacity(self.keys.names().len());
        for (cell, &(kind, position)) in row.cells().zip(&self.columns) {
            let value = match cell? {
                Some(bytes) => match str::from_utf8(bytes) {
                    Ok(text) => decode(text, kind, &mut self.json),
                    Err(_) => decode(&String::from_utf8_lossy(bytes), kind, &mut self.json),
                },
                None => Value::Nothing,
            };
            // Of columns that share a name, the last counts.
            match values.get_mut(position) {
                Some(earlier) => *earlier = value,
                None => values.push(value),
            }
        }
        Ok(Map::from_parts(Rc::clone(&self.keys), values))
    }
}

fn decode(text: &str, kind: &Type, json: &mut Decoder) -> Value {
    let decoded = match kind {
        Type::Bool => Some((text == "t").into()),
        Type::Integer => text.parse::<i64>().ok().map(Value::from),
        Type::Float => text.parse::<f64>().ok().map(Value::from),
        Type::Numeric => parse_decimal(text).map(Value::from),
        Type::Bytea => bytes(text).map(Value::from),
        Type::Json => json.decode(text).ok(),
        Type::Timestamp => timestamp(text).map(Value::from),
        Type::TimestampTz => timestamp_in_utc(text).map(Value::from),
        Type::Array { element, delimiter } => {
            array::parse(text, *delimiter, &mut |text| decode(text, element, json))
        }
        Type::Other => None,
    };
    decoded.unwrap_or_else(|| text.into())
}

/// Reads either form that the setting `bytea_output` may choose.
fn bytes(text: &str) -> Option<Vec<u8>> {
    if let Some(digits) = text.strip_prefix("\\x") {
        return HEXLOWER.decode(digits.as_bytes()).ok();
    }
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        if let Some(after) = escape.strip_prefix('\\') {
            bytes.push(b'\\');
            rest = after;
        } else {
            let (octal, after) = escape.split_at_checked(3)?;
            bytes.push(u8::from_str_radix(octal, 8).ok()?);
            rest = after;
        }
    }
    bytes.extend_from_slice(rest.as_bytes());
    Some(bytes)
}

/// Pads the fraction of a second to milliseconds or microseconds, as the server drops its last zeros.
fn timestamp(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_at_checked(WHOLE_SECONDS_BYTES)?;
    let digits = if fraction.is_empty() { "" } else { fraction.strip_prefix('.')? };
    if whole.as_bytes().get(4) != Some(&b'-') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let mut padded = String::with_capacity("2026-01-02T01:04:05.000001+00:00".len());
    padded.push_str(text);
    padded.extend(std::iter::repeat_n('0', digits.len().next_multiple_of(3) - digits.len()));
    Some(padded)
}

/// The server writes it in the session's time zone, as `2026-01-02 03:04:05+02`.
fn timestamp_in_utc(text: &str) -> Option<String> {
    let mut utc = match text.strip_suffix("+00") {
        Some(utc) => timestamp(utc)?,
        None => timestamp(&to_utc(text)?.to_string())?,
    };
    utc.replace_range(utc.find([' ', 'T']).map(|at| at..=at)?, "T");
    utc.push_str("+00:00");
    Some(utc)
}

fn to_utc(text: &str) -> Option<DateTime> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time()?);
    let instant = pieces.to_numeric_offset()?.to_timestamp(local).ok()?;
    Some(Offset::UTC.to_datetime(instant))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtins::encode;

    fn array_of(element: Type) -> Type {
        Type::Array { element: Box::new(element), delimiter: ',' }
    }

    #[test]
    fn each_type_is_read_from_the_servers_text() {
        for (kind, text, json) in [
            (Type::Integer, "-9223372036854775808", "-9223372036854775808"),
            (Type::Float, "1e+100", "1e+100"),
            (Type::Numeric, "NaN", r#""NaN""#),
            (Type::Json, r#"{"a": [1, null]}"#, r#"{"a": [1, null]}"#),
            (Type::Timestamp, "2026-01-02 03:04:05", r#""2026-01-02 03:04:05""#),
            (Type::Timestamp, "2026-01-02 03:04:05.25", r#""2026-01-02 03:04:05.250""#),
            (Type::Timestamp, "2026-01-02 03:04:05.0001", r#""2026-01-02 03:04:05.000100""#),
            (Type::Timestamp, "0044-03-15 00:00:00.5 BC", r#""0044-03-15 00:00:00.5 BC""#),
            (Type::TimestampTz, "2026-01-02 01:04:05+00", r#""2026-01-02T01:04:05+00:00""#),
            (
                Type::TimestampTz,
                "2026-01-02 03:04:05.5+05:30",
                r#""2026-01-01T21:34:05.500+00:00""#,
            ),
            (Type::TimestampTz, "infinity", r#""infinity""#),
            (array_of(Type::Integer), "[0:1][1:2]={{1,2},{NULL,4}}", "[[1, 2], [null, 4]]"),
            (
                array_of(Type::Other),
                r#"{"NULL","a,\"}\\","",b}"#,
                r#"["NULL", "a,\"}\\", "", "b"]"#,
            ),
            (array_of(Type::Bool), "{}", "[]"),
            (array_of(Type::Bool), "{t", r#""{t""#),
        ] {
            let value = decode(text, &kind, &mut Decoder::new(false));
            assert_eq!(encode(&value).unwrap(), json);
        }
    }

    #[test]
    fn bytes_are_read_in_both_of_the_servers_forms() {
        assert_eq!(bytes(r"\x005c61").unwrap(), b"\0\\a");
        assert_eq!(bytes(r"\000\\a").unwrap(), b"\0\\a");
    }
}
