//! Reading a call's arguments by the types that the model was shown.

use serde_json::{Map, Value};
use synsema_compiler::internal::Interface;

use crate::model::CallError;
use crate::model::json::{MAX_VALUES, count_values};

/// The arguments that the task is given.
pub(super) struct Arguments {
    /// In this form every number has all of its digits.
    pub(super) json: String,
    pub(super) value: Value,
}

/// Checks what a client has sent, and converts what is nearly right.
pub(super) fn read(sent: &str, interface: &Interface) -> Result<Arguments, CallError> {
    const WHAT: &str = "the arguments";
    let sent = if sent.trim() == "null" { "{}" } else { sent };
    let mut members = parse_object(WHAT, sent)?;
    let json = interface
        .read_arguments(sent)
        .map_err(|mismatch| CallError::BadArguments(mismatch.to_string()))?;
    if json != sent {
        // What came out of a text counts towards the limits too.
        members = parse_object(WHAT, &json)?;
    }
    Ok(Arguments { json, value: members.into() })
}

pub(super) fn parse_object(what: &str, json: &str) -> Result<Map<String, Value>, CallError> {
    if count_values(json) > MAX_VALUES {
        return Err(CallError::BadArguments(format!(
            "{what} may hold at most {MAX_VALUES} values"
        )));
    }
    let fault = match serde_json::from_str(json) {
        Ok(Value::Object(members)) => return Ok(members),
        Ok(other) => format!("found {}", type_name(&other)),
        Err(fault) => fault.to_string(),
    };
    Err(CallError::BadArguments(format!("{what} must be a JSON object: {fault}")))
}

/// As JSON Schema names it.
fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
