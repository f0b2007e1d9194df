//! The parts of a source that an editor colours by their form alone.
//!
//! Invariant: these are the parser's own tokens, so a word is a keyword here only where it is one
//! there, and a line need not parse.

use crate::ast::Span;
use crate::tokens::{Batches, Kind, Lexer};

/// What a piece of source is, if it is neither a name nor punctuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme {
    /// A reserved word, or a word that is a keyword where it stands.
    Keyword,
    /// A quoted text, or a part of a template outside its holes, which may run over lines.
    Text,
    /// A number.
    Number,
    /// A comment, with its dashes.
    Comment,
}

/// The lexemes of a source, in order.
pub fn lexemes(source: &str) -> Vec<(Span, Lexeme)> {
    let comments = Lexer::new(source).filter(|token| token.kind == Kind::Comment);
    let mut found: Vec<_> = comments.map(|token| (token.span, Lexeme::Comment)).collect();
    let mut batches = Batches::new(source);
    let mut batch = Vec::new();
    while batches.fill(&mut batch) {
        found.extend(batch.iter().filter_map(|token| Some((token.span, lexeme(token.kind)?))));
    }
    found.sort_by_key(|&(span, _)| span);
    found
}

fn lexeme(kind: Kind) -> Option<Lexeme> {
    use Kind::*;
    match kind {
        Text | UnterminatedText | TemplateStart | TemplateText | TemplateEnd => Some(Lexeme::Text),
        Number => Some(Lexeme::Number),
        _ => (kind.is_hard_keyword() || kind.is_soft_keyword()).then_some(Lexeme::Keyword),
    }
}
