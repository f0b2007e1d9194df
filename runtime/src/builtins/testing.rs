//! The builtins with which a test stands in for the outside world.

use synsema_bytecode::catalog::TestingBuiltin;
use synsema_bytecode::escape::visible;

use super::{Args, http, json};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::net::{Request, Response};
use crate::ops;
use crate::value::{Map, Value};

const CTX_VARIABLE: &str = "LAMPSON_CTX";

pub(super) fn call(id: TestingBuiltin, args: &Args, gate: &mut Gate) -> Result<Value> {
    let Some(fixtures) = gate.fixtures() else { fail!("{} exists only in a test", args.name()) };
    let named = |fault| Error::new(format!("{}: {fault}", args.name()));
    match id {
        TestingBuiltin::TestCtx => {
            fixtures.set_variable(CTX_VARIABLE, as_json(&args.map(0)?.into()).map_err(named)?);
        }
        TestingBuiltin::TestEnv => match args.get(1) {
            Value::Nothing | Value::Secret(_) => return Err(args.mismatch(1, "text")),
            value => fixtures.set_variable(args.text(0)?, ops::display(value).to_string()),
        },
        TestingBuiltin::TestResponse => {
            let request = Request::new("GET", args.text(0)?).map_err(named)?;
            fixtures.set_response(&request, response(&args.map(1)?).map_err(named)?);
        }
    }
    Ok(Value::Nothing)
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
            _ => fail!("unknown key '{}'; the keys are status, body and headers", visible(key)),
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

fn as_json(value: &Value) -> Result<String> {
    json::encode(value).map_err(|fault| Error::new(fault.to_string()))
}
