//! The language server: the compiler's answers, in the protocol's words.
//!
//! Invariant: it analyses nothing itself, and never runs or approves a tool.
#![forbid(unsafe_code)]
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this is an edge: it reads sources, and runs none"
)]

mod document;
mod features;
mod files;
mod framing;
mod markdown;
mod position;
mod saved;
mod server;
mod transport;
mod workspace;

pub use transport::serve;
