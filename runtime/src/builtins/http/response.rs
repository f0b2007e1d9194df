//! The map that a program gets for a request, whether or not a response came.

use crate::builtins::json::Decoder;
use crate::gate::net::{Failure, Response};
use crate::value::{Map, Value};

/// `{status, ok, body, json}`, then `headers` or `error`.
pub(super) fn with_text(outcome: Result<Response, Failure>) -> Map {
    describe(outcome, |map, body, headers| {
        let body = String::from_utf8(body)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned());
        let content_type = find(headers, "content-type").and_then(Value::as_str);
        let json = content_type
            .filter(|content_type| content_type.to_ascii_lowercase().contains("json"))
            .and_then(|_| Decoder::new(false).decode(&body).ok());
        map.insert("body", body);
        map.insert("json", json);
    })
}

/// `{status, ok, bytes}`, then `headers` or `error`.
pub(super) fn with_bytes(outcome: Result<Response, Failure>) -> Map {
    describe(outcome, |map, body, _| map.insert("bytes", body))
}

fn describe(outcome: Result<Response, Failure>, add_body: fn(&mut Map, Vec<u8>, &Map)) -> Map {
    let status = outcome.as_ref().map_or(0, |response| response.status);
    let mut map = Map::new();
    map.insert("status", i64::from(status));
    map.insert("ok", (200..300).contains(&status));
    match outcome {
        Ok(Response { headers, body, .. }) => {
            let headers = headers.into_iter().map(|(name, value)| (name, value.into())).collect();
            add_body(&mut map, body, &headers);
            map.insert("headers", headers);
        }
        Err(failure) => {
            add_body(&mut map, Vec::new(), &Map::new());
            map.insert("error", failure.to_string());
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
