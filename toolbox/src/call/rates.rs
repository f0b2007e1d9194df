//! Holding each user to the rates of their caller and of the tool.

use serde_json::json;

use super::Context;
use crate::model::{CallError, Counter, HexDigest, Rate};
use crate::policy::Caller;

/// Counts a call, or refuses it. Calls with no user share one count.
pub(super) fn count(
    context: &Context,
    user: Option<&str>,
    caller: &Caller,
    tool: &str,
    tool_rate: Option<Rate>,
) -> Result<(), CallError> {
    let mut counters = Vec::new();
    for (table, name, rate) in [("callers", &*caller.name, caller.rate), ("tools", tool, tool_rate)]
    {
        let Some(rate) = rate else { continue };
        // A hash keeps the row small, and keeps an id that the caller's mask hides out of the store.
        let id = HexDigest::of(json!([table, name, user]).to_string());
        counters.push(Counter { id, rate });
    }
    if counters.is_empty() {
        return Ok(());
    }
    match context.store.count_call(&counters).map_err(CallError::before_start)? {
        Some(exceeded) => Err(CallError::refused(exceeded)),
        None => Ok(()),
    }
}
