//! The lexer, layout rules and parser of the Synsema language.
#![forbid(unsafe_code)]

pub mod ast;
mod error;
mod line_index;

pub use error::SyntaxError;
pub use line_index::{LineIndex, Position};

/// A source's tree and its mistakes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The statements that parsed.
    pub tree: ast::Tree,
    /// The mistakes, in source order. A source with any must not run.
    pub errors: Vec<SyntaxError>,
}

/// Parses one source file.
pub fn parse(source: &str) -> Parsed {
    let span = ast::Span { start: 0, end: byte_order_mark_length(source) };
    let error = SyntaxError { message: "no parser yet".into(), span, help: None, lexical: false };
    Parsed { tree: ast::Tree::default(), errors: vec![error] }
}

fn byte_order_mark_length(source: &str) -> u32 {
    if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() as u32 } else { 0 }
}
