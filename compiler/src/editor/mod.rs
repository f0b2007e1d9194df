//! What an editor asks about a program, answered in spans of its sources.
//!
//! Invariant: nothing here knows a protocol, and every answer makes do with a file that has syntax
//! errors. An offset is a byte of the project's entry file.

mod lookup;
mod mentions;
mod tool_header;

pub use crate::check::beyond_approval;
pub use lookup::NameKind;
pub use mentions::Role;
pub use tool_header::ToolHeader;
