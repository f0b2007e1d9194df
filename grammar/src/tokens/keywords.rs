//! Decides which words are keywords where they stand.
//!
//! Invariant: only kinds change. The decision needs the block around the word, the token before it
//! and the token after it, and never what a name means.

use super::words::{self, find};
use super::{Kind, Token, kind_at, patterns};

/// What the lines of a block are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lines {
    Statements,
    /// The clauses of `serve`, `host`, `routes` or `describe`.
    Clauses,
    Questions,
    /// Fields, variants or the arms of a `match`.
    Members,
}

impl Lines {
    /// What the block under `header` holds.
    pub(crate) fn under(header: &[Token]) -> Self {
        let lines = header.iter().find_map(|token| match token.kind {
            Kind::Serve | Kind::Host | Kind::Routes | Kind::Describe => Some(Self::Clauses),
            Kind::Type | Kind::Enum | Kind::Match => Some(Self::Members),
            Kind::Judge => Some(Self::Questions),
            _ => None,
        });
        lines.unwrap_or(Self::Statements)
    }
}

#[derive(Clone, Copy)]
struct Block {
    lines: Lines,
    in_stream: bool,
}

const TOP_LEVEL: Block = Block { lines: Lines::Statements, in_stream: false };

/// Gives each word of `tokens`, which are whole top-level statements, its final kind.
pub(super) fn mark(source: &str, tokens: &mut [Token]) {
    let mut blocks = Vec::new();
    for tokens in tokens.split_inclusive_mut(|token| token.kind.ends_line()) {
        let block = blocks.last().copied().unwrap_or(TOP_LEVEL);
        Line { source, tokens, block }.mark();
        if kind_at(tokens, 0) == Kind::Is {
            patterns::mark(tokens);
        }
        match kind_at(tokens, tokens.len() - 1) {
            Kind::Indent => blocks.push(Block {
                lines: Lines::under(tokens),
                in_stream: block.in_stream || kind_at(tokens, 0) == Kind::Stream,
            }),
            Kind::Dedent => drop(blocks.pop()),
            _ => {}
        }
    }
}

struct Line<'a> {
    source: &'a str,
    tokens: &'a mut [Token],
    block: Block,
}

impl Line<'_> {
    fn mark(&mut self) {
        let mut previous = Kind::Newline;
        for index in 0..self.tokens.len() {
            let kind = match self.kind(index) {
                kind if previous == Kind::Dot && kind.is_hard_keyword() => Kind::Name,
                Kind::Name => self.keyword(index, previous).unwrap_or(Kind::Name),
                kind => kind,
            };
            if let Some(token) = self.tokens.get_mut(index) {
                token.kind = kind;
            }
            previous = kind;
        }
    }

    fn keyword(&self, index: usize, previous: Kind) -> Option<Kind> {
        use Kind::*;
        let here = match previous {
            Dot | Require => return None,
            _ if previous.ends_operand() => return find(words::AFTER_OPERAND, self.word(index)),
            Newline => match self.block.lines {
                Lines::Statements => self.statement_keyword(),
                Lines::Clauses => find(words::CLAUSE_START, self.word(0)),
                Lines::Questions | Lines::Members => return None,
            },
            Colon if index == 2 && self.block.lines == Lines::Questions => {
                find(words::QUESTION, self.word(index))
            }
            Sandbox | Reason | Decide | Requires => self.second_word(index),
            _ if index == 1 => self.second_word(index),
            _ => None,
        };
        here.or_else(|| self.operand_keyword(index))
    }

    fn statement_keyword(&self) -> Option<Kind> {
        use Kind::*;
        let kind = find(words::STATEMENT_START, self.word(0))?;
        let next = self.kind(1);
        let is_keyword = match kind {
            Raise => next.is_starter() || next == Newline,
            Use | Test => next == Text,
            Export => matches!(next, Task | Type | Let) || self.second_word(1).is_some(),
            Enum => next == Name,
            Serve | Expect => self.second_word(1).is_some(),
            Proxy => next == To,
            Stream | Socket => next == Indent,
            Private | ForeignWord => next == Newline,
            Timeout | RateLimit => next == Number || self.second_word(1).is_some(),
            Send => self.block.in_stream,
            _ => next.is_starter(),
        };
        is_keyword.then_some(kind)
    }

    fn second_word(&self, index: usize) -> Option<Kind> {
        let word = self.word(index);
        let next = self.kind(index + 1);
        find(words::second_words(self.word(index - 1)), word).filter(|_| match word {
            "under" => next != Kind::Newline,
            "ask" => next.is_starter(),
            _ => true,
        })
    }

    fn operand_keyword(&self, index: usize) -> Option<Kind> {
        let next = self.kind(index + 1);
        if !next.is_starter() {
            return None;
        }
        find(words::OPERAND_START, self.word(index))
            .filter(|&kind| kind != Kind::Judge || next.is_plain_starter())
    }

    fn kind(&self, index: usize) -> Kind {
        kind_at(self.tokens, index)
    }

    fn word(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| token.text(self.source))
    }
}
