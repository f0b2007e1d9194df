//! Reading numbers from text that is already trimmed.
//!
//! Invariant: reading takes time in proportion to the text. Where the conversion is quadratic, the
//! digits are counted first.

use std::borrow::Cow;

use num_bigint::BigInt;

use crate::ops::{self, Number};
use crate::value::Value;

const MAX_DIGITS: usize = 4300;
const TOO_LONG: &str = "it has more than 4300 digits";
const MALFORMED: &str = "it is not written as one";

/// The number, or why the text is not one.
pub(crate) type Reading = Result<Value, &'static str>;

pub(super) fn float(text: &str) -> Reading {
    text.parse::<f64>().map(Value::from).map_err(|_| MALFORMED)
}

/// As [`float`], with separators, and never rounding an integer.
pub(super) fn number(text: &str) -> Reading {
    let text = without_separators(text, 10)?;
    let (_, digits) = split_sign(&text);
    let is_exact = || digits.parse().is_ok_and(|whole: u64| whole <= Number::MAX_EXACT_FLOAT);
    if are_digits(digits, 10) && !is_exact() {
        return Err("a float would lose digits; use int");
    }
    float(&text)
}

/// With no base, the prefix chooses it.
pub(crate) fn integer(text: &str, base: Option<u32>) -> Reading {
    let (is_negative, unsigned) = split_sign(text);
    let (base, digits) = match split_prefix(unsigned) {
        Some((named, digits)) if base.is_none_or(|base| base == named) => (named, digits),
        _ => (base.unwrap_or(10), unsigned),
    };
    let digits = without_separators(digits, base)?;
    if !are_digits(&digits, base) {
        return Err(MALFORMED);
    }
    if digits.len() > MAX_DIGITS && !base.is_power_of_two() {
        return Err(TOO_LONG);
    }
    if let Ok(small) = i64::from_str_radix(&digits, base) {
        return Ok(if is_negative { -small } else { small }.into());
    }
    let big = BigInt::parse_bytes(digits.as_bytes(), base).ok_or(MALFORMED)?;
    Ok(if is_negative { -big } else { big }.into())
}

pub(crate) fn decimal(text: &str) -> Reading {
    let text = without_separators(text, 10)?;
    let mantissa = text.bytes().take_while(|byte| !matches!(byte, b'e' | b'E'));
    if mantissa.filter(u8::is_ascii_digit).count() > MAX_DIGITS {
        return Err(TOO_LONG);
    }
    let number = ops::parse_decimal(&text);
    number.map(Value::from).ok_or("it is not written as one, or its exponent is beyond ±4300")
}

/// Whether the text is negative, and what follows its sign.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// The base that a prefix names, and what follows the prefix and its optional separator.
fn split_prefix(text: &str) -> Option<(u32, &str)> {
    let (prefix, digits) = text.split_at_checked(2)?;
    let base = match prefix {
        "0b" | "0B" => 2,
        "0o" | "0O" => 8,
        "0x" | "0X" => 16,
        _ => return None,
    };
    Some((base, digits.strip_prefix('_').unwrap_or(digits)))
}

fn are_digits(text: &str, base: u32) -> bool {
    !text.is_empty() && text.chars().all(|character| character.is_digit(base))
}

/// Drops each `_`, which must stand between two digits.
fn without_separators(text: &str, base: u32) -> Result<Cow<'_, str>, &'static str> {
    if !text.contains('_') {
        return Ok(Cow::Borrowed(text));
    }
    let is_digit = |character: char| character.is_digit(base);
    let mut neighbours = text.split('_').zip(text.split('_').skip(1));
    if neighbours.all(|(before, after)| before.ends_with(is_digit) && after.starts_with(is_digit)) {
        Ok(Cow::Owned(text.replace('_', "")))
    } else {
        Err("`_` may only stand between two digits")
    }
}
