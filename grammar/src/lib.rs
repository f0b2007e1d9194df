//! The lexer, layout rules and parser of the Synsema language.
#![forbid(unsafe_code)]

pub mod ast;
mod line_index;

pub use line_index::{LineIndex, Position};

fn byte_order_mark_length(source: &str) -> u32 {
    if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() as u32 } else { 0 }
}
