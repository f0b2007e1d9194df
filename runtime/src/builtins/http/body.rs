//! A response's body, as its headers say that it is to be read.
//!
//! Invariant: decompressing stops one byte past its limit, however much more the body would give.

use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::Mask;
use crate::gate::net::MAX_BODY_BYTES;

/// Servers compress once, and by mistake twice.
const MAX_COMPRESSIONS: usize = 4;

/// Why a body that arrived whole cannot be given as text.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the response's body is compressed with {0}, which is not supported")]
    Compression(String),
    #[error("the response's body is compressed more than {MAX_COMPRESSIONS} times")]
    TooManyCompressions,
    #[error("the response's body cannot be decompressed: {0}")]
    Corrupt(io::Error),
    #[error("the response's body is larger than {} MiB once decompressed", MAX_BODY_BYTES >> 20)]
    TooLarge,
    #[error("the response's charset \"{0}\" is unknown, and its body is not UTF-8")]
    Charset(String),
}

/// Undoes the codings that a `Content-Encoding` header lists, the last one first.
pub(super) fn decompress(mut body: Vec<u8>, codings: &str) -> Result<Vec<u8>, Unreadable> {
    let mut compressions = 0;
    for coding in codings.to_ascii_lowercase().rsplit(',').map(str::trim) {
        // The answer to HEAD has the headers of a body that it leaves out.
        if body.is_empty() {
            break;
        }
        body = match coding {
            "gzip" | "x-gzip" => inflate(MultiGzDecoder::new(body.as_slice()), MAX_BODY_BYTES)?,
            "deflate" => inflate(ZlibDecoder::new(body.as_slice()), MAX_BODY_BYTES)?,
            "br" | "zstd" | "compress" => return Err(Unreadable::Compression(coding.to_owned())),
            // Besides `identity`, servers send words such as `none` and `utf-8` for a plain body.
            _ => continue,
        };
        compressions += 1;
        if compressions > MAX_COMPRESSIONS {
            return Err(Unreadable::TooManyCompressions);
        }
    }
    Ok(body)
}

fn inflate(decoder: impl Read, max_bytes: u64) -> Result<Vec<u8>, Unreadable> {
    let mut body = Vec::new();
    decoder.take(max_bytes + 1).read_to_end(&mut body).map_err(Unreadable::Corrupt)?;
    if body.len() as u64 > max_bytes {
        return Err(Unreadable::TooLarge);
    }
    Ok(body)
}

/// Converts a body from the charset that its byte order mark or its `Content-Type` names. One that
/// is declared as UTF-8 is left unchecked, so that an echo of a binary secret can still be found.
pub(super) fn to_utf8(
    mut body: Vec<u8>,
    content_type: &str,
    mask: &Mask,
) -> Result<Vec<u8>, Unreadable> {
    let label = charset_label(content_type).unwrap_or("utf-8");
    let declared = Encoding::for_label_no_replacement(label.as_bytes());
    let (charset, mark_length) = match (Encoding::for_bom(&body), declared) {
        (Some(marked), _) => marked,
        (None, Some(declared)) => (declared, 0),
        (None, None) if str::from_utf8(&body).is_ok() => (UTF_8, 0),
        (None, None) => return Err(Unreadable::Charset(label.to_owned())),
    };
    body.drain(..mark_length);
    if charset == UTF_8 {
        return Ok(body);
    }
    // A server may copy a secret's own bytes into a page of another charset. Decoding would turn
    // them into characters that the mask does not know, and that a program could turn back.
    let body = mask.host_secrets(body);
    let (text, _) = charset.decode_without_bom_handling(&body);
    Ok(text.into_owned().into_bytes())
}

/// The bytes that a server would send for a text, under this `Content-Type`.
pub(in crate::builtins) fn encode_body(text: &str, content_type: &str) -> Vec<u8> {
    let label = charset_label(content_type).unwrap_or("utf-8");
    let declared = Encoding::for_label_no_replacement(label.as_bytes()).unwrap_or(UTF_8);
    let (bytes, used, has_unmappable) = declared.encode(text);
    if used == declared && !has_unmappable {
        return bytes.into_owned();
    }
    // The text cannot be written in that charset here, and a byte order mark overrides it.
    format!("\u{feff}{text}").into_bytes()
}

fn charset_label(content_type: &str) -> Option<&str> {
    // A comma joins the values of a header that was repeated.
    let mut parameters = content_type.split([';', ',']).filter_map(|it| it.split_once('='));
    let (_, label) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
    Some(label.trim().trim_matches(['"', '\'']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decompressing_stops_at_its_limit() {
        assert_eq!(inflate(io::repeat(0).take(100), 100).unwrap().len(), 100);
        assert!(matches!(inflate(io::repeat(0), 100), Err(Unreadable::TooLarge)));
    }
}
