//! Serving tools by the Model Context Protocol.

mod dispatch;
mod http;
mod listing;
mod reply;
mod stdio;
mod structured;

use std::borrow::Cow;

pub use http::{Authentication, McpHttpServer};
use rmcp::RoleServer;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::service::RequestContext;
use serde_json::Value;
pub use stdio::StdioServer;

use super::json::member;
use crate::model::json::MAX_VALUES;

/// A message has room around its arguments, so that the call itself refuses those that are just too many.
const MAX_MESSAGE_VALUES: usize = MAX_VALUES + 1_000;

fn server_info(capabilities: ServerCapabilities) -> ServerConfig {
    ServerConfig::new(capabilities)
        .with_server_info(Implementation::new("synsema", env!("CARGO_PKG_VERSION")))
}

/// A call's arguments as its message has them. rmcp's own copy has its large numbers rounded.
fn written_arguments(message: &str) -> &str {
    member(message, "params").and_then(|params| member(params, "arguments")).unwrap_or("{}")
}

/// MCP carries a trace's context in a request's `_meta`.
fn traceparent(context: &RequestContext<RoleServer>) -> Option<&str> {
    context.meta.get("traceparent")?.as_str()
}

/// Some clients send `null` for no arguments, which rmcp refuses.
fn without_null_arguments(message: &str) -> Cow<'_, str> {
    if written_arguments(message) == "null"
        && let Ok(mut parsed) = serde_json::from_str::<Value>(message)
        && let Some(params) = parsed.get_mut("params").and_then(Value::as_object_mut)
    {
        params.shift_remove("arguments");
        return parsed.to_string().into();
    }
    message.into()
}
