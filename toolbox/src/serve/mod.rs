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

pub use http::pages::{PageBody, Pages, serve_pages};
pub use http::{HttpError, base_url};
pub use identity::{Attempt, Provider, ProviderSettings, SignInError, TokenSettings};
pub use mcp::{Authentication, McpHttpServer, StdioServer};
pub use operations::{LogFormat, NoticeSettings, Operations};
pub use signed::SignedServer;
