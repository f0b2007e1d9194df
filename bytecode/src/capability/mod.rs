//! The capability algebra: what a [`Grant`] covers.
//!
//! Invariant: covering has one implementation. A [`Use`] is a scope with no wildcards, so the rule
//! that lets an effect through the gate is the rule that compares two `require` lines.
//!
//! Invariant: nothing here asks the system. Paths are placed by the [`Anchors`] that are handed in.

mod address;
mod binding;
mod cap_set;
mod command;
mod error;
mod flow_rules;
mod footprint;
mod grant;
mod host;
mod name;
mod path;
mod path_pattern;
mod pattern;
mod request_path;
mod request_pattern;
mod request_rules;
mod requirement;
mod scope;
mod server;
#[cfg(test)]
mod tests;
mod usage;

pub use address::{is_localhost, is_private};
pub use binding::Binding;
pub use cap_set::{parse_cap_item, parse_cap_set};
pub use command::command_in;
pub use error::CapabilityError;
#[doc(hidden)]
pub use flow_rules::FlowRules;
#[doc(hidden)]
pub use footprint::Footprint;
pub use grant::Grant;
pub use host::Endpoint;
pub use name::Capability;
pub use path::{Anchors, NormalPath};
pub use pattern::glob_matches;
#[doc(hidden)]
pub use request_pattern::{RequestLine, RequestPattern, RequestPatternError};
#[doc(hidden)]
pub use request_rules::RequestRules;
pub use requirement::{Requirement, ScopeExpression, Term};
#[doc(hidden)]
pub use server::{POSTGRES_PORT, is_postgres_url};

use scope::MAX_SCOPE_BYTES;
pub(crate) use scope::spell;
pub use usage::Use;
