//! The servers, which turn an agent's requests into listings and calls.
//!
//! Invariant: a server is handed [`Calls`](crate::toolbox::Calls) and nothing else of a toolbox, so
//! no request can approve a tool or commit a plan.

mod http;
mod identity;
mod json;
mod limits;
mod mcp;
mod operations;
mod signed;

pub use http::HttpError;
pub use identity::TokenSettings;
pub use mcp::{Authentication, McpHttpServer, StdioServer};
pub use operations::{LogFormat, NoticeSettings, Operations};
pub use signed::SignedServer;
