//! What a tool takes and gives, as the `@param` and `@gives` tags above its task say.
//!
//! Invariant: the schema that a model is shown and the check of its arguments are made from one
//! [`Type`], so they cannot disagree. A tag with any fault enforces nothing.

mod decimal;
mod expectation;
mod inlining;
mod interface;
mod json_schema;
mod notation;
mod reader;
mod tags;
mod types;

pub(crate) use inlining::TypeScope;
pub use interface::{Interface, Parameter, ResultType, TypeSource};
pub(crate) use notation::TypeName;
pub use reader::Mismatch;
pub(crate) use tags::{GIVES, PARAM, Subject, TaggedTask};
pub use types::Type;
