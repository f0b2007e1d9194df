//! A task's parameters, as a list and as the JSON Schema that upstream's outline has. That knows no tags.

use serde::Serialize;
use serde_json::{Map, Value, json};
use synsema_grammar::ast::{self, Tree};

use super::literal;

#[derive(Debug, Serialize)]
pub(super) struct Parameter<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    declared_type: Option<&'a str>,
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<Value>,
}

impl<'a> Parameter<'a> {
    pub(super) fn new(tree: &Tree, parameter: &'a ast::Parameter) -> Self {
        Self {
            name: &parameter.name.text,
            declared_type: parameter.declared_type.as_ref().map(|name| &*name.text),
            required: parameter.default.is_none(),
            default: parameter.default.and_then(|default| literal::json(tree, default)),
        }
    }

    fn schema(&self) -> Value {
        let json_type = self.declared_type.map(|declared| match declared {
            "text" => "string",
            "bool" => "boolean",
            "list" => "array",
            "map" => "object",
            number => number,
        });
        let default = self.default.clone().filter(|default| !default.is_null());
        let keys = [("type", json_type.map(Value::from)), ("default", default)];
        keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

pub(super) fn input_schema(parameters: &[Parameter<'_>]) -> Value {
    let properties: Map<_, _> =
        parameters.iter().map(|each| (each.name.to_owned(), each.schema())).collect();
    let required: Vec<_> =
        parameters.iter().filter(|each| each.required).map(|each| each.name).collect();
    json!({"type": "object", "properties": properties, "required": required})
}
