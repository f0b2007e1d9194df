//! The brackets, templates and holes that are open at a point of the source.
//!
//! Invariant: a wrong or missing closer costs one statement, not the rest of the file. Only the
//! lexer ends a hole or a template, so nothing here looks past one.

use super::{Kind, Token};

/// How many brackets a closer may pass over, as left open, on the way to its own.
const MAX_SKIPPED: usize = 4;

#[derive(Default)]
pub(super) struct Brackets {
    /// Each opener, with its index among the tokens.
    open: Vec<(usize, Token)>,
    templates: usize,
    last_closed: usize,
}

impl Brackets {
    pub(super) fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// A template and its hole are one level.
    pub(super) fn depth(&self) -> usize {
        self.open.len() - self.templates
    }

    pub(super) fn in_template(&self) -> bool {
        self.templates > 0
    }

    pub(super) fn innermost(&self) -> Option<Kind> {
        self.open.last().map(|(_, opener)| opener.kind)
    }

    /// Takes note of `token`, which is about to join `tokens`.
    pub(super) fn track(&mut self, token: Token, tokens: &mut [Token]) {
        if token.kind.closer().is_some() {
            self.templates += usize::from(token.kind == Kind::TemplateStart);
            self.open.push((tokens.len(), token));
        } else if token.kind.is_closer() {
            self.close(token.kind);
        } else if token.kind == Kind::Arrow
            && tokens.last().is_some_and(|last| last.kind == Kind::CloseParen)
            && let Some(opener) = tokens.get_mut(self.last_closed)
            && opener.kind == Kind::OpenParen
        {
            opener.kind = Kind::OpenLambda;
        }
    }

    fn close(&mut self, closer: Kind) {
        let matches = |opener: Token| opener.kind.closer() == Some(closer);
        let reach = if closer == Kind::HoleEnd { self.open.len() } else { MAX_SKIPPED + 1 };
        let mut nearest = self.open.iter().copied().enumerate().rev().take(reach);
        match nearest.find(|&(_, (_, opener))| matches(opener) || opener.kind == Kind::HoleStart) {
            Some((level, (index, opener))) if matches(opener) => {
                self.templates -= usize::from(closer == Kind::TemplateEnd);
                self.last_closed = index;
                self.open.truncate(level);
            }
            _ => drop(self.open.pop_if(|(_, opener)| opener.kind != Kind::HoleStart)),
        }
    }

    /// Forgets the brackets opened from `offset` on, whose closers a broken token has swallowed.
    pub(super) fn forget_since(&mut self, offset: u32) {
        let is_lost = |(_, opener): &mut (usize, Token)| {
            opener.span.start >= offset && opener.kind != Kind::HoleStart
        };
        while self.open.pop_if(is_lost).is_some() {}
    }

    /// Gives up on all that is open, and marks the opener most likely to be at fault.
    pub(super) fn abandon(&mut self, tokens: &mut [Token]) {
        let template = self.open.iter().find(|(_, opener)| opener.kind == Kind::TemplateStart);
        if let Some(&(index, _)) = template.or(self.open.last())
            && let Some(opener) = tokens.get_mut(index)
        {
            opener.kind = Kind::Unclosed;
        }
        *self = Self::default();
    }
}
