//! What an editor asks about a program, answered in spans of its sources.
//!
//! Invariant: nothing here knows a protocol, and every answer makes do with a file that has syntax
//! errors. An offset is a byte of the project's entry file.

mod colouring;
mod completion;
mod definition;
mod folding;
mod hover;
mod lookup;
mod mended;
mod mentions;
mod reach;
mod references;
mod rename;
mod signature;
mod symbols;
mod tags;
mod tool_header;

pub use crate::check::beyond_approval;
pub use colouring::{Colour, colours};
pub use completion::{Completion, completions};
pub use definition::definition;
pub use folding::{Fold, FoldKind, folds};
pub use hover::{Hover, hover};
pub use lookup::NameKind;
pub use mentions::Role;
pub use reach::{Reach, first_reaches, reaches};
pub use references::{Occurrence, occurrences, references};
pub use rename::{RenameRefusal, renamable, rename};
pub use signature::{Signature, signature_at};
pub use symbols::{Symbol, symbols};
#[doc(hidden)]
pub use tags::untyped_parameters;
pub use tool_header::ToolHeader;
