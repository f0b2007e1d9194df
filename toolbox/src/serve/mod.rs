//! The servers, which turn an agent's requests into listings and calls.
//!
//! Invariant: a server is handed [`Calls`](crate::toolbox::Calls) and nothing else of a toolbox, so
//! no request can approve a tool or commit a plan.

mod json;
mod limits;
mod mcp;
mod operator;
mod signed;

pub use mcp::StdioServer;
pub use signed::{HttpError, SignedServer};
