//! The lexer, layout rules, parser and formatter of the Synsema language.
//!
//! ```
//! let parsed = synsema_grammar::parse("let total be 2 * 21\ntotal = 0\nprint(total)\n");
//! assert_eq!(parsed.tree.body.len(), 2);
//! assert_eq!(parsed.errors[0].message, "`=` does not assign");
//! ```
#![forbid(unsafe_code)]

pub mod ast;
mod builder;
mod cursor;
mod error;
mod format;
mod lexemes;
#[doc(hidden)]
pub mod line_ends;
mod line_index;
mod literal;
mod messages;
mod parser;
mod recovery;
mod strict;
mod tokens;

pub use cursor::{Cursor, OpenCall, TypedName};
pub use error::SyntaxError;
pub use format::format;
pub use lexemes::{Lexeme, lexemes};
pub use line_index::{LineIndex, Position};
pub use parser::{Parsed, parse};
pub use tokens::margin_width;

fn byte_order_mark_length(source: &str) -> u32 {
    if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() as u32 } else { 0 }
}
