//! The map that a program gets for a request, whether or not a response came.

use super::Mask;
use super::body::{self, Unreadable};
use crate::builtins::json::Decoder;
use crate::builtins::json::escapes::replace_lone_surrogates;
use crate::gate::net::{Failure, Response};
use crate::value::{Map, Value};

/// `{status, ok, body, json}`, then `headers` or `error`. A response whose body cannot be read has
/// both, and keeps its status, since the server did act on the request.
pub(super) fn with_text(outcome: Result<Response, Failure>, mask: &Mask) -> Map {
    describe(outcome, mask, |map, body, headers| match read_body(body, headers, mask) {
        Ok((text, json)) => {
            map.insert("body", text);
            map.insert("json", json);
        }
        Err(fault) => {
            map.insert("ok", false);
            map.insert("body", "");
            map.insert("json", Value::Nothing);
            map.insert("error", mask.text(format!("{fault}; http_bytes gives it as it came")));
        }
    })
}

/// The body as text, and as JSON if it is that. Both are masked.
fn read_body(
    body: Vec<u8>,
    headers: &[(String, String)],
    mask: &Mask,
) -> Result<(String, Option<Value>), Unreadable> {
    let header = |wanted| {
        let found = headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map_or("", |(_, value)| value.as_str())
    };
    let content_type = header("content-type");
    let body = body::decompress(body, header("content-encoding"))?;
    let body = body::to_utf8(body, content_type, mask)?;

    let mut json = None;
    if content_type.to_ascii_lowercase().contains("json") {
        let text = String::from_utf8_lossy(&body);
        json = Decoder::new(false).decode(&replace_lone_surrogates(&text)).ok();
    }
    Ok((mask.text(body), json.map(|json| mask.json(&json))))
}

/// `{status, ok, bytes}`, then `headers` or `error`.
pub(super) fn with_bytes(outcome: Result<Response, Failure>, mask: &Mask) -> Map {
    describe(outcome, mask, |map, body, _| map.insert("bytes", mask.bytes(body)))
}

fn describe(
    outcome: Result<Response, Failure>,
    mask: &Mask,
    add_body: impl Fn(&mut Map, Vec<u8>, &[(String, String)]),
) -> Map {
    let status = outcome.as_ref().map_or(0, |response| response.status);
    let mut map = Map::new();
    map.insert("status", i64::from(status));
    map.insert("ok", (200..300).contains(&status));
    match outcome {
        Ok(Response { headers, body, .. }) => {
            add_body(&mut map, body, &headers);
            let masked = |(name, value)| (mask.text(name), mask.text(value).into());
            map.insert("headers", headers.into_iter().map(masked).collect::<Map>());
        }
        Err(failure) => {
            add_body(&mut map, Vec::new(), &[]);
            map.insert("error", mask.text(failure.to_string()));
        }
    }
    map
}

/// The `header` builtin, which takes a response, a failed request's map or a map of headers.
pub(super) fn header(map: &Map, name: &str) -> Option<Value> {
    match (map.get_str("headers"), map.get_str("status")) {
        (Some(Value::Map(headers)), _) => find(headers, name).cloned(),
        (None, Some(Value::Int(0))) => None,
        _ => find(map, name).cloned(),
    }
}

fn find<'a>(headers: &'a Map, name: &str) -> Option<&'a Value> {
    headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}
