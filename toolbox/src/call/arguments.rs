//! Checking a call's arguments against the schema that the model was shown.
//!
//! Invariant: an error names arguments and kinds of value, and never quotes a value.

use serde_json::{Map, Value};

use super::CallError;

pub(super) fn object(what: &str, json: &str) -> Result<Map<String, Value>, CallError> {
    let fault = match serde_json::from_str(json) {
        Ok(Value::Object(members)) => return Ok(members),
        Ok(other) => format!("found {}", kind(&other)),
        Err(fault) => fault.to_string(),
    };
    Err(CallError::BadArguments(format!("{what} must be a JSON object: {fault}")))
}

/// Reports every fault at once, since each further attempt costs a model a turn.
pub(super) fn check(arguments: &Map<String, Value>, schema: &Value) -> Result<(), CallError> {
    let properties = schema.get("properties").and_then(Value::as_object);
    let wrong = arguments.iter().filter_map(|(name, value)| {
        let Some(property) = properties.and_then(|properties| properties.get(name)) else {
            return Some(format!("unknown argument `{name}`"));
        };
        let (wanted, found) = (property.get("type")?.as_str()?, kind(value));
        (wanted != found)
            .then(|| format!("argument `{name}` must be of type {wanted}, not {found}"))
    });
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    let missing = required.filter_map(Value::as_str).filter(|&name| !arguments.contains_key(name));
    let faults: Vec<_> =
        wrong.chain(missing.map(|name| format!("missing argument `{name}`"))).collect();
    if faults.is_empty() { Ok(()) } else { Err(CallError::BadArguments(faults.join("; "))) }
}

/// As JSON Schema names it.
fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
