//! Whether a space stands between two tokens of a line.

use crate::tokens::Kind;

#[derive(Default)]
pub(super) struct Spacing {
    previous: Option<Kind>,
    /// Whether `previous` is a minus that negates.
    negates: bool,
}

impl Spacing {
    /// Moves on to `next`, and tells whether a space goes before it. `touches` says that the source
    /// has none.
    pub(super) fn before(&mut self, next: Kind, touches: bool) -> bool {
        use Kind::*;
        let previous = self.previous.replace(next).unwrap_or(Newline);
        let after_negation = self.negates;
        self.negates = next == Minus && !previous.ends_operand();
        match (previous, next) {
            // Together they would start a comment.
            (Minus, Minus) => true,
            // A duration stays as written: `2 d` is two tokens, and `2d` is one.
            (Number, Name) => !touches,
            (Dot | Ellipsis, _) | (_, Dot | Comma | Colon) => false,
            (_, OpenParen | OpenSquare) if previous.ends_operand() => false,
            _ => !(after_negation || previous.closer().is_some() || next.is_closer()),
        }
    }
}
