//! Bodies of the type `multipart/form-data` (RFC 7578).
//!
//! Invariant: the body follows from the parts alone, so a commit sends the body that its preview
//! showed. No name, type or content can add a header or a part.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use synsema_bytecode::escape::visible;

use crate::builtins::Args;
use crate::error::{Error, Result};
use crate::ops::{self, Number};
use crate::value::{Map, Value};

const KEYS: [&str; 5] = ["name", "value", "filename", "bytes", "content_type"];
const DEFAULT_FILE_TYPE: &str = "application/octet-stream";

pub(super) fn encode(args: &Args) -> Result<Map> {
    let given = args.list(0)?;
    if given.is_empty() {
        return Err(args.invalid(0, "must hold at least one part"));
    }
    let mut parts = Vec::new();
    for (index, part) in given.iter().enumerate() {
        let placed = |fault| Error::new(format!("multipart_encode: parts[{index}]: {fault}"));
        parts.push(encode_part(part).map_err(placed)?);
    }

    let boundary = boundary(&parts);
    let mut body = Vec::new();
    for part in parts {
        body.extend(format!("--{boundary}\r\n").as_bytes());
        body.extend(part);
        body.extend(b"\r\n");
    }
    body.extend(format!("--{boundary}--\r\n").as_bytes());

    let mut encoded = Map::new();
    encoded.insert("body", body);
    encoded.insert("content_type", format!("multipart/form-data; boundary={boundary}"));
    Ok(encoded)
}

/// A hash of the parts. To hold the boundary, a part would have to hold its own hash.
fn boundary(parts: &[Vec<u8>]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
    }
    // 64 digits are within the 70 characters that RFC 2046 allows.
    HEXLOWER.encode(&hasher.finalize())
}

/// A part's headers, an empty line and its content.
fn encode_part(part: &Value) -> Result<Vec<u8>> {
    let Some(part) = part.to_map() else { fail!("a part must be a map, got {}", part.type_name()) };
    check_keys(&part)?;
    let Some(name) = header_text(&part, "name")? else { fail!("a part needs a 'name'") };
    let mut head = format!("Content-Disposition: form-data; name={}", quoted(name));
    let mut content_type = header_text(&part, "content_type")?;

    let filename = header_text(&part, "filename")?;
    let content = match (part.get_str("value"), filename, part.get_str("bytes")) {
        (Some(value), None, None) => field_content(value)?,
        (None, Some(filename), Some(bytes)) => {
            head += &format!("; filename={}", quoted(filename));
            content_type = content_type.or(Some(DEFAULT_FILE_TYPE));
            file_content(bytes)?
        }
        _ => fail!("a part needs either 'value', or 'filename' and 'bytes'"),
    };
    if let Some(content_type) = content_type {
        head += &format!("\r\nContent-Type: {content_type}");
    }
    Ok([head.as_bytes(), b"\r\n\r\n", &content].concat())
}

fn check_keys(part: &Map) -> Result<()> {
    for (key, value) in part.iter() {
        if !KEYS.contains(&key.as_str()) {
            fail!("unknown key '{}'; use {}", visible(key), KEYS.join(", "));
        }
        // The body is ordinary bytes, so the program could read the secret back from it.
        if matches!(value, Value::Secret(_)) {
            fail!("'{}' cannot be a secret", key.as_str());
        }
    }
    Ok(())
}

/// A text that goes into one of the part's headers, unless it is left out.
fn header_text<'a>(part: &'a Map, key: &str) -> Result<Option<&'a str>> {
    match part.get_str(key) {
        None | Some(Value::Nothing) => Ok(None),
        Some(Value::Text(text)) if text.contains(['\r', '\n']) => {
            fail!("'{key}' cannot hold a line break")
        }
        Some(Value::Text(text)) => Ok(Some(text)),
        Some(other) => fail!("'{key}' must be text, got {}", other.type_name()),
    }
}

/// As a browser writes a name.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "%22"))
}

fn field_content(value: &Value) -> Result<Vec<u8>> {
    if let Value::Bytes(bytes) = value {
        return Ok(bytes.to_vec());
    }
    if matches!(value, Value::Text(_) | Value::True | Value::False) || Number::of(value).is_some() {
        return Ok(ops::display(value).as_bytes().to_vec());
    }
    fail!("'value' must be text, bytes, a number or a bool, got {}", value.type_name())
}

fn file_content(value: &Value) -> Result<Vec<u8>> {
    match value {
        Value::Bytes(bytes) => Ok(bytes.to_vec()),
        Value::Text(text) => Ok(text.as_bytes().to_vec()),
        other => fail!("'bytes' must be bytes or text, got {}", other.type_name()),
    }
}
