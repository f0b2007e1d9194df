//! What the text of a cell becomes.

use super::records::Field;
use crate::builtins::convert::numeral;
use crate::time::iso;
use crate::value::Value;

/// How the cells of one column are read.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// A number where the cell is written as one, and otherwise text.
    NumberOrText,
    Int,
    Float,
    Decimal,
    Bool,
    Date,
    Datetime,
}

impl Kind {
    pub(super) const NAMES: &str = "text, int, float, decimal, bool, date and datetime";

    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "text" => Self::Text,
            "int" => Self::Int,
            "float" => Self::Float,
            "decimal" => Self::Decimal,
            "bool" => Self::Bool,
            "date" => Self::Date,
            "datetime" => Self::Datetime,
            _ => return None,
        })
    }

    /// As [`Kind::read`], where `1,5` is one and a half. A point may then group thousands, so a
    /// cell with one is no number.
    pub(super) fn read_with_decimal_comma(self, field: &Field) -> Result<Value, &'static str> {
        const EXPECTED: &str = "a number with a decimal comma and no point, such as 1234,50";
        if !matches!(self, Self::NumberOrText | Self::Float | Self::Decimal) {
            return self.read(field);
        }
        let respelt = Field { text: field.text.replace(',', ".").into(), ..*field };
        match self.read(&respelt) {
            Ok(value) if value.as_text().is_none() && !field.text.contains('.') => Ok(value),
            _ if matches!(self, Self::NumberOrText) => Self::Text.read(field),
            _ => Err(EXPECTED),
        }
    }

    /// The cell's value, or what it should have looked like.
    #[inline]
    pub(super) fn read(self, field: &Field) -> Result<Value, &'static str> {
        let text = &*field.text;
        let typed = |read: fn(&str) -> Option<Value>, expected| match text.trim() {
            "" => Ok(Value::Nothing),
            trimmed => read(trimmed).ok_or(expected),
        };
        match self {
            _ if text.is_empty() && !field.is_quoted => Ok(Value::Nothing),
            Self::Text => Ok(text.into()),
            Self::NumberOrText => Ok(number(text).unwrap_or_else(|| text.into())),
            Self::Int => typed(integer, "an integer of at most 4300 digits, such as -12"),
            Self::Float => typed(float, "a float, such as 1.5 or 2e3"),
            Self::Decimal => typed(|text| numeral::decimal(text).ok(), "a decimal, such as 19.90"),
            Self::Bool => typed(truth, "true, false, yes, no, 1 or 0"),
            Self::Date => {
                typed(|text| iso::date(text).ok().map(Value::from), "a date, such as 2027-05-09")
            }
            Self::Datetime => typed(
                |text| iso::datetime(text, None).ok().map(Value::from),
                "a datetime, such as 2027-05-09 14:00:00",
            ),
        }
    }
}

fn number(text: &str) -> Option<Value> {
    if is_integer(text) {
        return integer(text);
    }
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::from)
}

fn is_integer(text: &str) -> bool {
    text.strip_prefix(['+', '-']).unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit())
}

/// Unlike `int`, it takes no prefix and no separator.
fn integer(text: &str) -> Option<Value> {
    let long = || is_integer(text).then(|| numeral::integer(text, Some(10)).ok())?;
    text.parse().ok().map(Value::Int).or_else(long)
}

fn float(text: &str) -> Option<Value> {
    let number: f64 = text.parse().ok()?;
    let has_overflowed = number.is_infinite() && text.bytes().any(|byte| byte.is_ascii_digit());
    (!has_overflowed).then(|| number.into())
}

fn truth(text: &str) -> Option<Value> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_true = is_among(["true", "yes", "1"]);
    (is_true || is_among(["false", "no", "0"])).then(|| is_true.into())
}
