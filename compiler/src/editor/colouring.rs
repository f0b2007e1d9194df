//! What each word of a file is, for an editor to colour it by.

use synsema_grammar::ast::Span;
use synsema_grammar::{Lexeme, lexemes};

use super::mentions::{Target, mentions};
use super::{NameKind, Role};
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
    let forms = lexemes(project.entry().source().text()).into_iter();
    let mut all: Vec<_> = names.chain(forms.map(|(span, it)| (span, Colour::Lexeme(it)))).collect();
    // The sort is stable, so a capability that is spelt like a keyword keeps its own colour.
    all.sort_by_key(|(span, _)| span.start);
    all.dedup_by(|(next, _), (kept, _)| next.start < kept.end);
    all
}
