//! From characters to the tokens that the grammar reads, in four passes: `lexer`, `layout`,
//! `keywords` and `forms`.
//!
//! Invariant: no pass fails or recurses. A mistake becomes a token that the grammar has no rule
//! for, so that every error is reported, and recovered from, in one place.

mod brackets;
mod forms;
mod keywords;
mod kind;
mod layout;
mod lexer;
mod patterns;
pub(crate) mod words;

pub(crate) use keywords::Lines;
pub(crate) use kind::Kind;
pub(crate) use layout::MAX_NESTING;
pub use layout::margin_width;
pub(crate) use lexer::Lexer;

use crate::ast::Span;

/// A piece of the source. Tokens of structure are empty and stand at the end of the token before
/// them, so a node's span never takes in a comment or a line break that follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
}

impl Token {
    pub(crate) fn text(self, source: &str) -> &str {
        source.get(self.span.range()).unwrap_or_default()
    }

    /// An empty token that stands after the last of `tokens`.
    fn after(tokens: &[Token], kind: Kind) -> Self {
        let end = tokens.last().map_or(0, |token| token.span.end);
        Self { kind, span: Span { start: end, end } }
    }
}

/// The kind of the token at `index`; outside `tokens`, the end of a line.
pub(crate) fn kind_at(tokens: &[Token], index: usize) -> Kind {
    tokens.get(index).map_or(Kind::Newline, |token| token.kind)
}

/// A source as runs of whole top-level statements, each small enough to stay in the cache.
pub(crate) struct Batches<'source> {
    source: &'source str,
    layout: layout::Layout<'source>,
    lines: Vec<Token>,
}

impl<'source> Batches<'source> {
    pub(crate) fn new(source: &'source str) -> Self {
        Self { source, layout: layout::Layout::new(source), lines: Vec::new() }
    }

    /// Replaces `batch` with the next run of statements, and tells whether there was one.
    pub(crate) fn fill(&mut self, batch: &mut Vec<Token>) -> bool {
        self.lines.clear();
        batch.clear();
        self.layout.fill(&mut self.lines);
        keywords::mark(self.source, &mut self.lines);
        forms::insert_ends(&self.lines, batch);
        !batch.is_empty()
    }
}
