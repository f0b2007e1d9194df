//! Percent-encoding of one component of a URL.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::error::Result;

/// Everything but the unreserved characters of RFC 3986.
pub(in crate::builtins) const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn encode(text: &str) -> String {
    utf8_percent_encode(text, ENCODED).collect()
}

/// The library passes a malformed escape through, so those are looked for first.
pub(super) fn decode(text: &str) -> Result<String> {
    for after in text.split('%').skip(1) {
        if !after.as_bytes().get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit)) {
            fail!("url_decode: malformed escape: `%` must be followed by two hex digits");
        }
    }
    match percent_decode_str(text).decode_utf8() {
        Ok(decoded) => Ok(decoded.into_owned()),
        Err(_) => fail!("url_decode: the decoded bytes are not UTF-8"),
    }
}
