//! A small synchronous client for PostgreSQL.
//!
//! Invariant: apart from [`HostConnection`], it judges nothing, looks no name up and reads no file, so it reaches the addresses that it
//! is handed and no other. Values cross it as the server's own text, and it knows none of the language's.

mod cancel;
mod config;
mod connection;
mod error;
mod host;
mod startup;
mod statement;
mod stream;
mod tls;
mod types;

pub(crate) use cancel::cancel_running_statement;
pub use config::{Config, ConfigError};
pub(crate) use connection::Connection;
pub use error::{ClientError, SqlState};
pub use host::{Cell, HostConnection, Parameter};
pub(crate) use statement::{Column, Completion, Row};
pub(crate) use types::Type;
