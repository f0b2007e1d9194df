//! What would fit and what was found, in the words of the schema that the model has read.
//!
//! Invariant: a value is quoted whole or not at all. A message is logged, and the start of a secret
//! would pass the search that removes whole ones.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::types::{Bounds, Field, Type, quoted};

/// A longer text or number is only described.
const MAX_QUOTED_CHARACTERS: usize = 60;

/// What follows "must be".
pub(super) fn wanted(ty: &Type) -> String {
    match ty {
        Type::Any => "any value".to_owned(),
        Type::Bool => "true or false".to_owned(),
        Type::Map => "an object".to_owned(),
        Type::Text(bounds) => format!("a string{}", length(bounds, "character")),
        Type::Number(bounds) => format!("a number{}", range(bounds)),
        Type::Integer(bounds) => format!("an integer{}", range(bounds)),
        Type::Choice(texts) => format!("one of {}", quoted(texts).join(", ")),
        Type::List(_, bounds) => format!("an array{}", length(bounds, "item")),
        Type::Record(_, fields) => format!("an object with {}", field_names(fields)),
    }
}

pub(super) fn field_names(fields: &[Field]) -> String {
    Vec::from_iter(fields.iter().map(|field| &*field.name)).join(", ")
}

/// What follows "not", for a valid JSON value.
pub(super) fn found(json: &str) -> String {
    if let Ok(text) = serde_json::from_str::<String>(json) {
        let length = text.chars().count();
        if length > MAX_QUOTED_CHARACTERS {
            return format!("a string of {length} characters");
        }
        return Value::from(text).to_string();
    }
    if let Ok(items) = serde_json::from_str::<Vec<IgnoredAny>>(json) {
        return format!("an array of {}", counted(items.len(), "item"));
    }
    if json.starts_with('{') {
        return "an object".to_owned();
    }
    if json.len() > MAX_QUOTED_CHARACTERS {
        return format!("a number of {} characters", json.len());
    }
    json.to_owned()
}

fn range(bounds: &Bounds) -> String {
    match (&bounds.min, &bounds.max) {
        (None, None) => String::new(),
        (Some(min), None) => format!(" of at least {min}"),
        (None, Some(max)) => format!(" of at most {max}"),
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
    }
}

fn length(bounds: &Bounds, unit: &str) -> String {
    match (&bounds.min, &bounds.max) {
        (None, None) => String::new(),
        (Some(min), None) => format!(" of at least {}", counted(min, unit)),
        (None, Some(max)) => format!(" of at most {}", counted(max, unit)),
        (Some(min), Some(max)) if min == max => format!(" of {}", counted(max, unit)),
        (Some(min), Some(max)) => format!(" of {min} to {max} {unit}s"),
    }
}

fn counted(count: impl ToString, unit: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {unit}{plural}")
}
