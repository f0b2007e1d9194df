//! Types as JSON Schema.
//!
//! Invariant: a schema has no `$ref`, no `anyOf` and no list of types, and an array always has
//! `items`. Some model APIs refuse a whole request for one tool that breaks these rules.

use serde_json::{Map, Value, json};

use super::interface::{Interface, ResultType};
use super::types::{Bounds, Type};

type Schema = Map<String, Value>;

impl Interface {
    /// The schema of a call's arguments.
    pub(crate) fn input_schema(&self) -> Value {
        let mut properties = Schema::new();
        let mut required = Vec::new();
        for parameter in &self.parameters {
            let mut schema = described(&parameter.ty, parameter.description.as_deref());
            insert_some(&mut schema, "default", parameter.default.clone());
            properties.insert(parameter.name.clone(), schema.into());
            if !parameter.is_optional {
                required.push(&parameter.name);
            }
        }
        json!({"type": "object", "properties": properties, "required": required})
    }
}

impl ResultType {
    /// The schema of a result.
    pub fn schema(&self) -> Value {
        described(&self.ty, self.description.as_deref()).into()
    }
}

fn described(ty: &Type, description: Option<&str>) -> Schema {
    let mut schema = schema_of(ty);
    insert_some(&mut schema, "description", description);
    schema
}

fn schema_of(ty: &Type) -> Schema {
    let mut schema = Schema::new();
    insert_some(&mut schema, "type", json_type(ty));
    match ty {
        Type::Any | Type::Bool | Type::Map => {}
        Type::Text(bounds) => insert_bounds(&mut schema, bounds, ["minLength", "maxLength"]),
        Type::Number(bounds) | Type::Integer(bounds) => {
            insert_bounds(&mut schema, bounds, ["minimum", "maximum"]);
        }
        Type::Choice(texts) => {
            schema.insert("enum".into(), texts.as_slice().into());
        }
        Type::List(item, bounds) => {
            schema.insert("items".into(), schema_of(item).into());
            insert_bounds(&mut schema, bounds, ["minItems", "maxItems"]);
        }
        Type::Record(_, fields) => {
            let properties = fields
                .iter()
                .map(|field| (&field.name, described(&field.ty, field.description.as_deref())));
            schema.insert("properties".into(), properties.collect());
            schema.insert("required".into(), fields.iter().map(|field| &*field.name).collect());
            schema.insert("additionalProperties".into(), false.into());
        }
    }
    schema
}

fn json_type(ty: &Type) -> Option<&'static str> {
    Some(match ty {
        Type::Any => return None,
        Type::Bool => "boolean",
        Type::Text(_) | Type::Choice(_) => "string",
        Type::Number(_) => "number",
        Type::Integer(_) => "integer",
        Type::List(..) => "array",
        Type::Map | Type::Record(..) => "object",
    })
}

fn insert_bounds(schema: &mut Schema, bounds: &Bounds, [min_key, max_key]: [&str; 2]) {
    insert_some(schema, min_key, bounds.min.clone());
    insert_some(schema, max_key, bounds.max.clone());
}

fn insert_some(schema: &mut Schema, key: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        schema.insert(key.to_owned(), value.into());
    }
}
