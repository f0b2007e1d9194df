//! The tools as a client sees them listed.

use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::call::{Offer, OfferedTool};

/// The name of the server's own tool, and the one that it takes when a user's tool has the first.
/// A file that starts with `_` is a module, so the second is always free.
pub(super) const PERMISSIONS_NAMES: [&str; 2] = ["permissions", "_permissions"];

/// With no offer there is still the server's own tool, which says why.
pub(super) fn tools(offer: Option<Offer>) -> Vec<Tool> {
    let permissions = permissions(permissions_name(offer.as_ref()));
    let offered = offer.map(|offer| offer.tools).unwrap_or_default();
    let mut tools: Vec<_> = offered.into_iter().map(listed).collect();
    tools.push(permissions);
    tools
}

pub(super) fn permissions_name(offer: Option<&Offer>) -> &'static str {
    let [usual, spare] = PERMISSIONS_NAMES;
    let is_taken = offer.is_some_and(|offer| offer.tools.iter().any(|tool| tool.name == usual));
    if is_taken { spare } else { usual }
}

fn listed(tool: OfferedTool) -> Tool {
    Tool::new_with_raw(tool.name, tool.description.map(Into::into), object(tool.input_schema))
        .with_annotations(ToolAnnotations::new().read_only(!tool.changes))
        .with_meta(MetaObject(object(json!({"synsema/hash": tool.hash}))))
}

fn permissions(name: &'static str) -> Tool {
    let description = "Lists what each of your tools may touch, and which of its grants you lack. \
        If your tools are gone, it says why.";
    Tool::new(name, description, object(json!({"type": "object", "properties": {}})))
        .with_annotations(ToolAnnotations::new().read_only(true))
}

pub(super) fn object(value: Value) -> JsonObject {
    if let Value::Object(members) = value { members } else { JsonObject::new() }
}
