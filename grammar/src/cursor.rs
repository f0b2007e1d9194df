//! What is being typed at a point of a source, read from the tokens before it.
//!
//! Invariant: nothing here needs the line to parse, since a line that is half typed seldom does.

use crate::ast::Span;
use crate::line_ends;
use crate::tokens::{Batches, Kind, Token};

/// Stands for the rest of the word, so that the lexer says whether a name can be written there.
const PLACEHOLDER: &str = "x";

/// A point of a source, and the statement that leads up to it.
#[derive(Debug)]
pub struct Cursor<'source> {
    source: &'source str,
    offset: usize,
    /// The tokens of its line, continuations included, before the one that holds it.
    before: Vec<Token>,
    /// The token that holds it, which ends past it by the placeholder.
    current: Token,
}

/// The dotted name that ends at a cursor: `shop.orders.fi`.
#[derive(Debug)]
#[non_exhaustive]
pub struct TypedName<'source> {
    /// The words before the last dot.
    pub qualifiers: Vec<&'source str>,
    /// The last word, which may be empty.
    pub word: Span,
    /// All of it.
    pub span: Span,
    /// It follows `require`.
    pub is_capability: bool,
    /// It is the first thing on its line.
    pub starts_statement: bool,
}

/// The innermost call whose brackets hold a cursor.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpenCall<'source> {
    /// Where the callee's name ends.
    pub callee_end: u32,
    /// How many arguments precede the cursor's, the value of a pipe included.
    pub position: usize,
    /// The `name` of `name = value`.
    pub argument_name: Option<&'source str>,
}

/// A bracket that is open at the cursor, by indexes into its tokens.
struct Opener {
    index: usize,
    closer: char,
    commas: usize,
    last_item: usize,
}

impl<'source> Cursor<'source> {
    /// `None` in a comment, and for an offset that is not between two characters of the source.
    pub fn at(source: &'source str, offset: u32) -> Option<Self> {
        let offset = offset as usize;
        let typed = [source.get(..offset)?, PLACEHOLDER].concat();
        let mut batches = Batches::new(&typed);
        let mut batch = Vec::new();
        let mut before = Vec::new();
        while batches.fill(&mut batch) {
            std::mem::swap(&mut batch, &mut before);
        }
        before.truncate(before.iter().rposition(is_written)? + 1);
        let current = before.pop().filter(|last| last.span.end as usize == typed.len())?;
        before.drain(..before.iter().rposition(|it| it.kind.ends_line()).map_or(0, |end| end + 1));
        before.retain(is_written);
        Some(Self { source, offset, before, current })
    }

    /// `None` in a text or a number, where a new name is being given, and after the dot of
    /// anything but a name.
    pub fn name(&self) -> Option<TypedName<'source>> {
        use Kind::*;
        let word = Span { start: self.current.span.start, end: self.offset as u32 };
        let mut rest = self.before.as_slice();
        let mut span = word;
        let mut qualifiers = Vec::new();
        while let [earlier @ .., name @ Token { kind: Name, .. }, Token { kind: Dot, .. }] = rest {
            qualifiers.push(name.text(self.source));
            rest = earlier;
            span.start = name.span.start;
        }
        qualifiers.reverse();
        let is_use = match rest.last() {
            Some(Token { kind: Number, span: number }) => number.end != span.start,
            Some(it) => !matches!(it.kind, Dot | Let | Task | Each | Type | Enum | As | Recover),
            None => true,
        };
        (is_use && self.current.kind == Name).then_some(TypedName {
            qualifiers,
            word,
            span,
            is_capability: matches!(rest, [Token { kind: Require, .. }]),
            starts_statement: rest.is_empty(),
        })
    }

    /// `None` outside any call, and in the brackets of a `task` line or a `require`.
    pub fn call(&self) -> Option<OpenCall<'source>> {
        use Kind::*;
        self.openers().iter().rev().filter(|it| it.closer == ')').find_map(|opener| {
            let [earlier @ .., callee @ Token { kind: Name, .. }] =
                self.before.get(..opener.index)?
            else {
                return None;
            };
            let mut earlier = earlier;
            while let [rest @ .., Token { kind: Name, .. }, Token { kind: Dot, .. }] = earlier {
                earlier = rest;
            }
            let previous = earlier.last().map(|token| token.kind);
            let argument_name = match self.before.get(opener.last_item..)? {
                [name, Token { kind: Assign, .. }, ..] => Some(name.text(self.source)),
                _ => None,
            };
            (!matches!(previous, Some(Task | Require | For))).then(|| OpenCall {
                callee_end: callee.span.end,
                position: opener.commas + usize::from(previous == Some(Pipe)),
                argument_name,
            })
        })
    }

    /// Sources in which `name`, ending in `word`, may parse, each with the name's span there. They
    /// keep less and less: the rest of its line, its open brackets, its block, and only its file.
    pub fn mendings(
        &self,
        name: &TypedName<'_>,
        word: &str,
    ) -> impl Iterator<Item = (String, Span)> {
        let before = |offset: u32| self.source.get(..offset as usize).unwrap_or_default();
        let dotted = [name.qualifiers.as_slice(), &[word]].concat().join(".");
        let rest = self.source.get(self.offset..).unwrap_or_default();
        let later_lines = rest.trim_start_matches(|it| !line_ends::CHARACTERS.contains(&it));
        let closers: String = self.openers().iter().rev().map(|opener| opener.closer).collect();
        let line_start = self.before.first().unwrap_or(&self.current).span.start;
        let mendings = [
            (before(name.span.start), "", String::new(), rest),
            (before(name.span.start), "", closers, later_lines),
            (before(line_start), "", String::new(), later_lines),
            // A line that starts with `set` ends any bracket that was left open.
            (self.source, "\nset _ to ", String::new(), ""),
        ];
        mendings.into_iter().map(move |(kept, lead, closers, rest)| {
            let start = kept.len() + lead.len();
            let span = Span { start: start as u32, end: (start + dotted.len()) as u32 };
            ([kept, lead, &dotted, &closers, rest].concat(), span)
        })
    }

    fn openers(&self) -> Vec<Opener> {
        let mut open = Vec::<Opener>::new();
        for (index, token) in self.before.iter().enumerate() {
            // The layout pass has changed the kind of a bracket that it found no closer for.
            let closer = match token.text(self.source) {
                _ if token.kind.is_closer() => {
                    open.pop();
                    continue;
                }
                _ if token.kind == Kind::TemplateText => continue,
                "(" => ')',
                "[" => ']',
                "{" => '}',
                "`" => '`',
                "," if let Some(opener) = open.last_mut() => {
                    opener.commas += 1;
                    opener.last_item = index + 1;
                    continue;
                }
                _ => continue,
            };
            open.push(Opener { index, closer, commas: 0, last_item: index + 1 });
        }
        open
    }
}

fn is_written(token: &Token) -> bool {
    token.span.start < token.span.end && token.kind != Kind::BadIndent
}
