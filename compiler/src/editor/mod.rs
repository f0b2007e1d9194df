//! What an editor asks about a program, answered in spans of its sources.
//!
//! Invariant: nothing here knows a protocol, and every answer makes do with a file that has syntax
//! errors. An offset is a byte of the project's entry file.

mod colouring;
mod definition;
mod folding;
mod lookup;
mod mentions;
mod references;
mod rename;
mod symbols;
mod tool_header;

pub use crate::check::beyond_approval;
pub use colouring::{Colour, colours};
pub use definition::definition;
pub use folding::{Fold, FoldKind, folds};
pub use lookup::NameKind;
pub use mentions::Role;
pub use references::{Occurrence, occurrences, references};
pub use rename::{RenameRefusal, renamable, rename};
pub use symbols::{Symbol, symbols};
pub use tool_header::ToolHeader;
