//! What each word of a file is, for an editor to colour it by.

use synsema_grammar::ast::Span;
use synsema_grammar::{Lexeme, lexemes};

use super::mentions::{Target, mentions};
use super::{NameKind, Role, tags};
use crate::Project;

/// What a piece of source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// A keyword, a literal or a comment.
    Lexeme(Lexeme),
    /// A name whose meaning is known, and what is done with it there.
    Name(NameKind, Role),
}

/// The pieces of the entry file that have a colour, in source order. No two overlap.
pub fn colours(project: &Project) -> Vec<(Span, Colour)> {
    let names = mentions(project, 0).into_iter().map(|mention| {
        let kind = match mention.target {
            Target::Defined(definition) => definition.kind,
            Target::Builtin(_) => NameKind::Builtin,
            Target::Constant(_) => NameKind::Constant,
            Target::Capability(_) => NameKind::Capability,
        };
        (mention.span, Colour::Name(kind, mention.role))
    });
    let source = project.entry().source();
    let mut comments = Vec::new();
    let mut all: Vec<_> = names.collect();
    for (span, lexeme) in lexemes(source.text()).into_iter().chain(tags::lexemes(source)) {
        if lexeme == Lexeme::Comment {
            comments.push(span);
        } else {
            all.push((span, Colour::Lexeme(lexeme)));
        }
    }
    // The sort is stable, so a capability that is spelt like a keyword keeps its own colour.
    all.sort_by_key(|(span, _)| span.start);
    all.dedup_by(|(next, _), (kept, _)| next.start < kept.end);

    let plain = comments.into_iter().flat_map(|comment| uncoloured_parts(comment, &all));
    let plain: Vec<_> = plain.map(|span| (span, Colour::Lexeme(Lexeme::Comment))).collect();
    all.extend(plain);
    all.sort_by_key(|(span, _)| span.start);
    all
}

/// What is left of a comment around the parts of its tag. `coloured` is in source order.
fn uncoloured_parts(comment: Span, coloured: &[(Span, Colour)]) -> Vec<Span> {
    let earlier = coloured.partition_point(|(span, _)| span.start < comment.start);
    let later = coloured.get(earlier..).unwrap_or_default().iter();
    let mut parts = Vec::new();
    let mut start = comment.start;
    for (inner, _) in later.take_while(|(span, _)| span.start < comment.end) {
        parts.push(Span { start, end: inner.start });
        start = inner.end;
    }
    parts.push(Span { start, end: comment.end });
    parts.retain(|part| part.start < part.end);
    parts
}
