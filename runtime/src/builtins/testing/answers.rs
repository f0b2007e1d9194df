//! Reading the answers that `test_response` is given.

use synsema_bytecode::escape::visible;

use super::as_json;
use crate::builtins::http;
use crate::error::Result;
use crate::gate::net::{MockAnswer, Response};
use crate::ops;
use crate::value::{Map, Value};

/// One answer, or a list of at least one.
pub(super) fn read(answers: &Value) -> Result<Vec<MockAnswer>> {
    match answers {
        Value::List(list) if list.is_empty() => fail!("the list of answers is empty"),
        Value::List(list) => list.iter().map(answer).collect(),
        single => Ok(vec![answer(single)?]),
    }
}

fn answer(value: &Value) -> Result<MockAnswer> {
    let Some(fields) = value.to_map() else {
        fail!("an answer must be a map, got {}", value.type_name())
    };
    match fields.get_str("timeout") {
        None | Some(Value::False) => response(&fields).map(MockAnswer::Response),
        Some(Value::True) if fields.len() == 1 => Ok(MockAnswer::Timeout),
        Some(Value::True) => fail!("an answer that times out can have no other key"),
        Some(other) => fail!("'timeout' must be a bool, got {}", other.type_name()),
    }
}

fn response(fields: &Map) -> Result<Response> {
    let mut response = Response { status: 200, headers: Vec::new(), body: Vec::new() };
    let mut is_json = false;
    for (key, value) in fields.iter() {
        match (key.as_str(), value) {
            ("status", &Value::Int(status @ 100..=999)) => response.status = status as u16,
            ("status", _) => fail!("'status' must be an integer from 100 to 999"),
            ("body", Value::Text(text)) => response.body = text.as_bytes().to_vec(),
            ("body", Value::Bytes(bytes)) => response.body = bytes.to_vec(),
            ("body", Value::Map(_) | Value::List(_)) => {
                response.body = as_json(value)?.into();
                is_json = true;
            }
            ("body", _) => {
                fail!("'body' must be text, bytes, a map or a list, got {}", value.type_name())
            }
            ("headers", Value::Map(headers)) => {
                let texts = headers.iter().map(|(name, value)| (name, ops::display(value)));
                response.headers =
                    texts.map(|(name, value)| (name.to_string(), value.to_string())).collect();
            }
            ("headers", _) => fail!("'headers' must be a map, got {}", value.type_name()),
            // `answer` has dealt with it.
            ("timeout", _) => {}
            _ => fail!(
                "unknown key '{}'; the keys are status, body, headers and timeout",
                visible(key)
            ),
        }
    }
    let content_type =
        response.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    if let Some((_, content_type)) = content_type {
        // The program decodes the body by its declared charset, and must get the test's text back.
        if let Some(Value::Text(text)) = fields.get_str("body") {
            response.body = http::encode_body(text, content_type);
        }
    } else if is_json {
        response.headers.push(("Content-Type".to_owned(), "application/json".to_owned()));
    }
    Ok(response)
}
