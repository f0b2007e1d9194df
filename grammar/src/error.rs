//! What is wrong with a source, as plain data.

use crate::ast::Span;

/// One mistake in a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyntaxError {
    /// One line in plain words. It may quote the source, control characters included.
    pub message: String,
    /// Where the mistake is.
    pub span: Span,
    /// What to write instead.
    pub help: Option<String>,
    /// Whether the characters or the indentation are wrong, rather than the order of the words.
    pub lexical: bool,
}
