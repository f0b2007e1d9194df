//! The values of number and text literals.

use crate::ast::Number;

/// Whether `text`, which the lexer took for a number, has its digits and underscores in order.
pub(crate) fn is_number(text: &str) -> bool {
    let are_digits = |digits: &str, radix| {
        digits.split('_').all(|run| !run.is_empty() && run.chars().all(|c| c.is_digit(radix)))
    };
    match split_base(text) {
        Some((digits, radix)) => are_digits(digits, radix.into()),
        None if !text.contains('_') => true,
        None => text
            .split(|c: char| !c.is_ascii_digit() && c != '_')
            .all(|digits| digits.is_empty() || are_digits(digits, 10)),
    }
}

/// The value of a `text` that passed [`is_number`].
pub(crate) fn number(text: &str) -> Number {
    if let Ok(integer) = text.parse() {
        return Number::Integer(integer);
    }
    let text = text.replace('_', "");
    let (digits, radix) = split_base(&text).unwrap_or((&text, 10));
    if radix == 10 {
        if let Some(decimal) = digits.strip_suffix('d') {
            return Number::Decimal(decimal.into());
        }
        if digits.contains(['.', 'e', 'E'])
            && let Ok(float) = digits.parse()
        {
            return Number::Float(float);
        }
    }
    i64::from_str_radix(digits, radix.into())
        .map_or_else(|_| Number::Big { digits: digits.into(), radix }, Number::Integer)
}

fn split_base(text: &str) -> Option<(&str, u8)> {
    let (prefix, digits) = text.split_at_checked(2)?;
    let radix = match prefix {
        "0x" | "0X" => 16,
        "0o" | "0O" => 8,
        "0b" | "0B" => 2,
        _ => return None,
    };
    Some((digits.strip_prefix('_').unwrap_or(digits), radix))
}

/// The two sets of escapes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Escapes {
    Text,
    Template,
}

/// Works out the escapes of `text`. A backslash that starts none stays.
pub(crate) fn unescape(mut text: &str, escapes: Escapes) -> Box<str> {
    if !text.bytes().any(|byte| byte == b'\\') {
        return text.into();
    }
    let mut value = String::with_capacity(text.len());
    while let Some((plain, rest)) = text.split_once('\\') {
        let (character, rest) = escape(rest, escapes).unwrap_or(('\\', rest));
        value.push_str(plain);
        value.push(character);
        text = rest;
    }
    value.push_str(text);
    value.into()
}

/// The character that the start of `text` stands for after a backslash, and what follows it.
fn escape(text: &str, escapes: Escapes) -> Option<(char, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let character = match (letter, escapes) {
        ("n", _) => '\n',
        ("t", _) => '\t',
        ("r", _) => '\r',
        ("\\" | "\"" | "'", _) | ("`" | "{", Escapes::Template) => letter.chars().next()?,
        ("u", Escapes::Text) => return braced_escape(rest).or_else(|| utf16_escape(rest)),
        ("u", Escapes::Template) => return utf16_escape(rest),
        _ => return None,
    };
    Some((character, rest))
}

/// `{X…}`, with one to six digits.
fn braced_escape(text: &str) -> Option<(char, &str)> {
    let text = text.strip_prefix('{')?;
    let digits = text.bytes().take(7).position(|byte| byte == b'}')?;
    let (code, rest) = hexadecimal(text, digits)?;
    Some((char::from_u32(code)?, rest.strip_prefix('}')?))
}

/// `XXXX`, or the surrogate pair `XXXX\uXXXX`.
fn utf16_escape(text: &str) -> Option<(char, &str)> {
    let (high, rest) = hexadecimal(text, 4)?;
    if let Some(character) = char::from_u32(high) {
        return Some((character, rest));
    }
    let (low, rest) = hexadecimal(rest.strip_prefix("\\u")?, 4)?;
    Some((char::decode_utf16([high as u16, low as u16]).next()?.ok()?, rest))
}

fn hexadecimal(text: &str, length: usize) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(length)?;
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    Some((code, rest))
}
