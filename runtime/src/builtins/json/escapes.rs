//! The escapes of JSON strings, for text that the strict decoder cannot be given.

use std::borrow::Cow;

/// The length of `\u0041`.
const UNIT_LENGTH: usize = 6;

/// The character that an escape at the start of `bytes` stands for, and the escape's length.
pub(in crate::builtins) fn read_escape(bytes: &[u8]) -> Option<(char, usize)> {
    let character = match bytes.strip_prefix(b"\\")?.first()? {
        b'"' => '"',
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = bytes.chunks(UNIT_LENGTH).take(2).map_while(code_unit);
            let character = char::decode_utf16(units).next()?.ok()?;
            return Some((character, character.len_utf16() * UNIT_LENGTH));
        }
    };
    Some((character, 2))
}

/// Puts U+FFFD for each escape of half a surrogate pair. JavaScript and Java write one when a text
/// was cut in the middle of an emoji.
pub(in crate::builtins) fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    let mut repaired = Cow::Borrowed(json);
    let mut escape_end = 0;
    for start in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if start < escape_end {
            continue;
        }
        let rest = json.as_bytes().get(start..).unwrap_or_default();
        if let Some((_, length)) = read_escape(rest) {
            escape_end = start + length;
        } else if code_unit(rest).is_some() {
            // It is as long as what it replaces, so later offsets still hold.
            repaired.to_mut().replace_range(start..start + UNIT_LENGTH, "\\ufffd");
        }
    }
    repaired
}

fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.get(..UNIT_LENGTH)?.strip_prefix(b"\\u")?;
    let mut unit = 0;
    for &digit in digits {
        unit = unit * 16 + char::from(digit).to_digit(16)?;
    }
    u16::try_from(unit).ok()
}
