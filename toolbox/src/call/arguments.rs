//! Checking a call's arguments against the schema that the model was shown.
//!
//! Invariant: an error names arguments and kinds of value, and never quotes a value.

use serde_json::{Map, Value};

use crate::model::CallError;
use crate::model::json::{MAX_VALUES, count_values};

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

/// Reports every fault at once, since each further attempt costs a model a turn.
pub(super) fn check(arguments: &Map<String, Value>, schema: &Value) -> Result<(), CallError> {
    let mut faults = Vec::new();
    for (name, value) in arguments {
        faults.extend(check_argument(name, value, schema));
    }
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    for name in required.filter_map(Value::as_str) {
        if !arguments.contains_key(name) {
            faults.push(format!("missing argument `{name}`"));
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    Err(CallError::BadArguments(faults.join("; ")))
}

/// What is wrong with one argument, if anything is.
fn check_argument(name: &str, value: &Value, schema: &Value) -> Option<String> {
    let Some(property) = schema.get("properties").and_then(|properties| properties.get(name))
    else {
        return Some(format!("unknown argument `{name}`"));
    };
    // A parameter with no type takes any value.
    let wanted = property.get("type")?.as_str()?;
    let found = type_name(value);
    if wanted == found {
        return None;
    }
    Some(format!("argument `{name}` must be of type {wanted}, not {found}"))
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
