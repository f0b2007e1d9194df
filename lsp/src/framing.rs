//! Reads the editor's messages, and lets through only what tower-lsp can decode.
//!
//! Invariant: every frame from here is well formed. tower-lsp takes its first decoding error for
//! the end of the input, so one bad message would otherwise end the session.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// The request that stands in for a message that cannot be read. The server answers it with the
/// error in its params.
pub(crate) const UNREADABLE: &str = "synsema/unreadable";

/// Far above the largest source. Waiting for a longer body would swallow every later message.
const MAX_BODY_BYTES: u64 = 1 << 30;

/// The length of `\uXXXX`.
const ESCAPE_LENGTH: usize = 6;

/// What tower-lsp decodes a body into, which it does not export.
#[derive(Deserialize)]
#[serde(untagged)]
#[expect(dead_code, reason = "only whether a body decodes matters")]
enum Message {
    Response(Response),
    Request(Request),
}

/// The next message with its header, or `None` at the end of the input.
pub(crate) fn next_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let Some(length) = read_header(input)? else { return Ok(None) };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    let body = readable(&body);
    Ok(Some(format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()))
}

/// Reads to the end of the next header that gives a length, and passes over anything before it.
fn read_header(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
        // After a length that was too short, the rest of that body stands before the name.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok().filter(|&length| length <= MAX_BODY_BYTES);
        }
    }
}

/// The body with U+FFFD for what is not Unicode, or else a request that is answered with an error.
fn readable(body: &[u8]) -> String {
    // Dropping such a message would leave our copy of a buffer out of step with the editor's.
    let body = replace_lone_surrogates(&String::from_utf8_lossy(body));
    if serde_json::from_str::<Message>(&body).is_ok() {
        return body;
    }
    let (id, error) = match serde_json::from_str::<Value>(&body) {
        Ok(message) => (request_id(&message), Error::invalid_request()),
        Err(_) => (None, Error::parse_error()),
    };
    json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": error}).to_string()
}

/// The id of a response is one of ours, so only a message with a method has one to answer to.
fn request_id(message: &Value) -> Option<Id> {
    message.get("method")?;
    Id::deserialize(message.get("id")?).ok()
}

/// JSON with `\ufffd` for each escape of half a surrogate pair. Both take one UTF-16 column.
fn replace_lone_surrogates(mut json: &str) -> String {
    let mut replaced = String::with_capacity(json.len());
    while let Some(offset) = json.find('\\') {
        let (plain, escape) = json.split_at(offset);
        replaced.push_str(plain);
        let following = escape.get(ESCAPE_LENGTH..).unwrap_or_default();
        let length = match (code_unit(escape), code_unit(following)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                replaced.push_str(r"\ufffd");
                json = following;
                continue;
            }
            // The second of two backslashes starts no escape.
            _ if escape.starts_with(r"\\") => 2,
            _ => 1,
        };
        let (kept, rest) = escape.split_at(length);
        replaced.push_str(kept);
        json = rest;
    }
    replaced + json
}

/// The value of the `\uXXXX` that a text starts with.
fn code_unit(text: &str) -> Option<u16> {
    let digits = text.get(..ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::replace_lone_surrogates;

    #[test]
    fn only_half_a_pair_is_replaced() {
        assert_eq!(
            replace_lone_surrogates(r"\ud83d\ud83c\udf5e\udf5e"),
            r"\ufffd\ud83c\udf5e\ufffd"
        );
        for whole in [r"\\ud83d", r"\u00e9\n", r"\é", "\\"] {
            assert_eq!(replace_lone_surrogates(whole), whole);
        }
    }
}
