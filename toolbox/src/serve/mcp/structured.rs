//! The `structuredContent` of a result.
//!
//! Invariant: a tool that is listed with an `outputSchema` answers with content that fits it, or with an
//! error. A client may discard any other answer, and the model would then not learn that the call ran.

use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};
use synsema_compiler::internal::Type;

use crate::model::Output;
use crate::model::json::visit_members;

/// The result as a value of the promised type, or why it is none. It has been masked and cut already.
pub(super) fn content(output: &Output, promised: &Type) -> Result<Value, String> {
    let Output::Json(json) = output else {
        return Err("it is a text, or was too long and has been cut".to_owned());
    };
    promised.check("result", json).map_err(|mismatch| mismatch.to_string())?;
    // Parsing it in full bounds its depth, for us and for the client.
    serde_json::from_str::<Value>(json).map_err(|fault| fault.to_string())?;
    with_exact_floats(json).map_err(|fault| fault.to_string())
}

/// serde_json may read a float as its neighbour, which would make the content differ from the text.
fn with_exact_floats(json: &str) -> serde_json::Result<Value> {
    if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json)?;
        return items.iter().map(|item| with_exact_floats(item.get())).collect();
    }
    if json.starts_with('{') {
        let mut written = Vec::new();
        visit_members(json, |name, value| written.push((name, value.get())))?;
        let mut members = Map::new();
        for (name, value) in written {
            members.insert(name, with_exact_floats(value)?);
        }
        return Ok(members.into());
    }
    let value: Value = serde_json::from_str(json)?;
    match json.parse().ok().and_then(Number::from_f64) {
        Some(exact) if value.is_f64() => Ok(exact.into()),
        _ => Ok(value),
    }
}
