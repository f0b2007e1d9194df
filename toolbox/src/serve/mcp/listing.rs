//! The tools as a client sees them listed.

use rmcp::model::{JsonObject, MetaObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::call::{Offer, OfferedTool};

/// A tool that the server answers itself.
#[derive(Clone, Copy)]
pub(super) enum OwnTool {
    Permissions,
    PlanStatus,
}

impl OwnTool {
    const ALL: [Self; 2] = [Self::Permissions, Self::PlanStatus];

    /// Whether a name may be one of theirs, which can be told without an offer.
    pub(super) fn may_have(name: &str) -> bool {
        Self::ALL.iter().any(|tool| tool.usual_name() == name.trim_start_matches('_'))
    }

    /// The one that is listed under this name.
    pub(super) fn named(name: &str, offer: Option<&Offer>) -> Option<Self> {
        Self::offered(offer).find(|tool| tool.name(offer) == name)
    }

    /// With no offer there is still `permissions`, which says why.
    fn offered(offer: Option<&Offer>) -> impl Iterator<Item = Self> {
        let can_wait = offer.is_some_and(|offer| offer.tools.iter().any(|tool| tool.can_wait));
        Self::ALL.into_iter().filter(move |tool| can_wait || matches!(tool, Self::Permissions))
    }

    fn usual_name(self) -> &'static str {
        match self {
            Self::Permissions => "permissions",
            Self::PlanStatus => "plan_status",
        }
    }

    /// If a user's tool has the usual name, this gets a leading `_`. Such a file is a module, so that name
    /// is always free.
    fn name(self, offer: Option<&Offer>) -> String {
        let usual = self.usual_name();
        let is_taken = offer.is_some_and(|offer| offer.tools.iter().any(|tool| tool.name == usual));
        if is_taken { format!("_{usual}") } else { usual.to_owned() }
    }

    fn listed(self, offer: Option<&Offer>) -> Tool {
        let (description, schema) = match self {
            Self::Permissions => (
                "Lists what each of your tools may touch, and which of its grants you lack. \
                 If your tools are gone, it says why.",
                json!({"type": "object", "properties": {}}),
            ),
            Self::PlanStatus => (
                "Says what has become of a plan that waited for a person: its state, and then its \
                 result or the reason why it was rejected. Takes the plan's id.",
                json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}),
            ),
        };
        Tool::new(self.name(offer), description, object(schema))
            .with_annotations(ToolAnnotations::new().read_only(true).open_world(false))
    }
}

pub(super) fn tools(offer: Option<Offer>) -> Vec<Tool> {
    let own: Vec<_> =
        OwnTool::offered(offer.as_ref()).map(|tool| tool.listed(offer.as_ref())).collect();
    let offered = offer.map(|offer| offer.tools).unwrap_or_default();
    offered.into_iter().map(listed).chain(own).collect()
}

fn listed(tool: OfferedTool) -> Tool {
    let hints = hints(&tool);
    let mut listed =
        Tool::new_with_raw(tool.name, tool.description.map(Into::into), object(tool.input_schema))
            .with_annotations(hints)
            .with_meta(MetaObject(object(json!({"synsema/hash": tool.hash}))));
    listed.output_schema = tool.output_schema.map(|schema| object(schema).into());
    listed
}

fn hints(tool: &OfferedTool) -> ToolAnnotations {
    let hints = ToolAnnotations::new().open_world(tool.is_open_world);
    // Clients run a read-only tool unasked, and this one could carry data to a host of the model's choice.
    if tool.lets_model_choose_host && !tool.changes {
        return hints;
    }
    hints.read_only(!tool.changes)
}

pub(super) fn object(value: Value) -> JsonObject {
    if let Value::Object(members) = value { members } else { JsonObject::new() }
}
