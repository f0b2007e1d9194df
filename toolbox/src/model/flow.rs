//! Conversations, and the private data that they hold.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{HexDigest, user_id};

/// A hash of a caller, a `ctx.from.id` and a `ctx.thread`. The model chooses none of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Conversation(pub(crate) HexDigest);

impl Conversation {
    /// A part that is missing counts as empty, and a number as its digits.
    pub(crate) fn new(caller: &str, ctx: &Value) -> Self {
        let user = user_id(ctx.get("from")).unwrap_or_default();
        let thread = match ctx.get("thread") {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(thread)) => thread.clone(),
            Some(other) => {
                let mut sorted = other.clone();
                sorted.sort_all_objects();
                sorted.to_string()
            }
        };
        Self(HexDigest::of(json!([caller, user, thread]).to_string()))
    }
}

/// A read of private data. Its texts must be escaped to be shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PrivateRead {
    /// What was read, such as `file_read("data/orders.json")`.
    pub what: String,
    /// The tool that read it.
    pub tool: String,
    /// When it last did, in UTC, to within a minute.
    pub time: String,
}

impl fmt::Display for PrivateRead {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, by {} at {}", self.what, self.tool, self.time)
    }
}

/// What became of a way out, in a conversation that holds private data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FlowOutcome {
    /// It waits for a person.
    Held,
    Refused,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversation_is_its_caller_its_user_and_its_thread_and_nothing_else() {
        let of = |caller, ctx| Conversation::new(caller, &ctx);
        let ana = of("support", json!({"from": {"id": 7}, "thread": 1}));
        assert_eq!(
            ana,
            of("support", json!({"from": {"id": "7", "name": "Ana"}, "thread": "1", "n": 2}))
        );
        assert_ne!(ana, of("till", json!({"from": {"id": 7}, "thread": 1})));
        assert_ne!(ana, of("support", json!({"from": {"id": 8}, "thread": 1})));
        assert_ne!(ana, of("support", json!({"from": {"id": 7}})));
        assert_eq!(
            of("support", json!({})),
            of("support", json!({"from": {"id": ""}, "thread": ""}))
        );
    }
}
