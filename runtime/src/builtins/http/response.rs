//! The map that a program gets for a request, whether or not a response came.

use super::Mask;
use crate::builtins::json::Decoder;
use crate::gate::net::{Failure, Response};
use crate::value::{Map, Value};

/// `{status, ok, body, json}`, then `headers` or `error`.
pub(super) fn with_text(outcome: Result<Response, Failure>, mask: &Mask) -> Map {
    describe(outcome, mask, |map, body, headers| {
        let content_type =
            headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let json = content_type
            .filter(|(_, content_type)| content_type.to_ascii_lowercase().contains("json"))
            .and_then(|_| Decoder::new(false).decode(&String::from_utf8_lossy(&body)).ok());
        map.insert("body", mask.text(body));
        map.insert("json", json.map(|json| mask.json(&json)));
    })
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
