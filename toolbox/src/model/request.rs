//! What a caller asks for.

use serde_json::Value;

use super::Identity;

/// The variable in which a tool that declares it finds the ctx of its call.
pub(crate) const CTX_VARIABLE: &str = "LAMPSON_CTX";

/// The variable that names the store. It may hold a password, so no tool is given it.
pub(crate) const STORE_VARIABLE: &str = "SYNSEMA_STORE";

/// One request to run a tool. JSON is kept as text, so that no number loses a digit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The tool's name.
    pub tool: String,
    /// A JSON object, from the model.
    pub arguments: String,
    /// A JSON object, from the application.
    pub ctx: String,
    /// Whom the call is made for.
    pub caller: Identity,
    /// Whether its changes wait for a person, whatever the caller's mode.
    pub preview: bool,
    /// A variable that is the host's own, which the tool is not given even if it declares it.
    pub withheld_variable: Option<String>,
}

impl Request {
    /// A request with no arguments, an empty ctx and no caller.
    pub fn new(tool: impl Into<String>) -> Self {
        Self {
            tool: tool.into(),
            arguments: "{}".to_owned(),
            ctx: "{}".to_owned(),
            caller: Identity::Unnamed,
            preview: false,
            withheld_variable: None,
        }
    }
}

/// The `id` in a ctx's `from`, if it is a text or a whole number.
pub(crate) fn user_id(from: Option<&Value>) -> Option<String> {
    match from?.get("id")? {
        Value::String(id) if !id.is_empty() => Some(id.clone()),
        Value::Number(id) if !id.is_f64() => Some(id.to_string()),
        _ => None,
    }
}
