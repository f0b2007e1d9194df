//! The raw tokens of a source, comments and line breaks included.
//!
//! Invariant: every byte but a byte order mark, a space or a tab lies in exactly one token.
//! A template comes as a flat run of tokens, so holes nest without recursion.

use logos::Logos;

use super::{Kind, Token};
use crate::ast::Span;
use crate::{line_ends, literal};

pub(crate) struct Lexer<'source> {
    matcher: logos::Lexer<'source, Kind>,
    /// For each open hole, how many braces are open inside it.
    holes: Vec<usize>,
    in_template: bool,
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let (start, kind) = if self.in_template {
            (self.matcher.span().end, self.template_piece()?)
        } else {
            let kind = self.matcher.next()?.unwrap_or(Kind::Stray);
            (self.matcher.span().start, self.finish(kind))
        };
        let end = self.matcher.span().end;
        Some(Token { kind, span: Span { start: start as u32, end: end as u32 } })
    }
}

impl<'source> Lexer<'source> {
    pub(crate) fn new(source: &'source str) -> Self {
        let mut matcher = Kind::lexer(source);
        matcher.bump(crate::byte_order_mark_length(source) as usize);
        Self { matcher, holes: Vec::new(), in_template: false }
    }

    /// Reads the rest of a token of which the matcher has seen the start.
    #[inline(always)]
    fn finish(&mut self, kind: Kind) -> Kind {
        match kind {
            _ if kind == Kind::Name || kind.is_hard_keyword() => {
                let next = self.matcher.source().as_bytes().get(self.matcher.span().end);
                if next.is_none_or(u8::is_ascii) { kind } else { self.word(kind) }
            }
            Kind::Number => self.number(),
            Kind::Text => self.text(),
            Kind::Comment => self.comment(kind),
            Kind::Stray if self.matcher.slice() == "#" => self.comment(kind),
            Kind::Stray if self.matcher.slice().starts_with(char::is_alphabetic) => {
                self.word(Kind::Name)
            }
            Kind::TemplateStart => {
                self.in_template = true;
                kind
            }
            Kind::OpenBrace | Kind::CloseBrace => self.brace(kind),
            _ => kind,
        }
    }

    /// The matcher knows only ASCII letters, which keeps its tables small.
    fn word(&mut self, kind: Kind) -> Kind {
        let rest = self.matcher.remainder();
        let length = rest.find(|next| !is_name_character(next)).unwrap_or(rest.len());
        if length == 0 {
            return kind;
        }
        self.matcher.bump(length);
        Kind::Name
    }

    fn number(&mut self) -> Kind {
        let after_suffix = self.matcher.remainder().strip_prefix('d');
        if after_suffix.is_some_and(|rest| !rest.starts_with(is_name_character)) {
            self.matcher.bump(1);
        }
        if literal::is_number(self.matcher.slice()) { Kind::Number } else { Kind::BadNumber }
    }

    fn text(&mut self) -> Kind {
        let quote = if self.matcher.slice() == "'" { b'\'' } else { b'"' };
        let rest = self.matcher.remainder();
        let length = length_before(rest, &[quote, b'\n', b'\r']);
        let closed = rest.as_bytes().get(length) == Some(&quote);
        self.matcher.bump(length + usize::from(closed));
        if closed { Kind::Text } else { Kind::UnterminatedText }
    }

    /// A comment runs to the end of its line, or to the end of the hole that holds it.
    fn comment(&mut self, kind: Kind) -> Kind {
        let rest = self.matcher.remainder();
        let end = match self.holes.last() {
            None => memchr::memchr2(b'\n', b'\r', rest.as_bytes()),
            Some(&braces) => {
                let mut open = braces + 1;
                rest.bytes().position(|byte| {
                    open = open + usize::from(byte == b'{') - usize::from(byte == b'}');
                    ends_line(byte) || open == 0
                })
            }
        };
        self.matcher.bump(end.unwrap_or(rest.len()));
        kind
    }

    fn brace(&mut self, kind: Kind) -> Kind {
        match (self.holes.last_mut(), kind) {
            (None, _) => {}
            (Some(braces), Kind::OpenBrace) => *braces += 1,
            (Some(0), _) => {
                self.holes.pop();
                self.in_template = true;
                return Kind::HoleEnd;
            }
            (Some(braces), _) => *braces -= 1,
        }
        kind
    }

    fn template_piece(&mut self) -> Option<Kind> {
        let rest = self.matcher.remainder();
        let (kind, length) = match rest.bytes().next()? {
            b'`' => (Kind::TemplateEnd, 1),
            b'{' => (Kind::HoleStart, 1),
            _ => (Kind::TemplateText, length_before(rest, b"`{")),
        };
        if kind == Kind::HoleStart {
            self.holes.push(0);
        }
        self.in_template = kind == Kind::TemplateText;
        self.matcher.bump(length);
        Some(kind)
    }
}

fn ends_line(byte: u8) -> bool {
    line_ends::CHARACTERS.contains(&char::from(byte))
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The length of `text` before the first of `stops` that no backslash hides. None hides a line end.
fn length_before(text: &str, stops: &[u8]) -> usize {
    let mut escaped = false;
    let stop = text.bytes().position(|byte| {
        let hidden = escaped && !ends_line(byte);
        escaped = !escaped && byte == b'\\';
        !hidden && stops.contains(&byte)
    });
    stop.unwrap_or(text.len())
}
