//! Puts into plain words why the parser stopped at a token.
//!
//! Invariant: a message names what the author wrote or could write, never a kind of token.

mod expected;
mod habits;
mod lexical;

use std::borrow::Cow;
use std::ops::Range;

use crate::SyntaxError;
use crate::tokens::{Kind, Token};
use expected::Expected;

const COMMENT: &str = "a comment starts with `--`";
const CONTINUE: &str = "to continue an expression on the next line, put it in parentheses";

/// The error for the token `at` of `tokens`, in whose place the grammar takes one of `expected`.
pub(crate) fn explain(
    source: &str,
    tokens: &[Token],
    line: &Range<usize>,
    at: usize,
    expected: &[String],
) -> SyntaxError {
    let written = |range: Range<usize>| -> Vec<Token> {
        let tokens = tokens.get(range).unwrap_or_default();
        tokens.iter().copied().filter(|token| token.kind != Kind::End).collect()
    };
    let before = written(line.start..at);
    let rest = written(at..line.end);
    let Some(&found) = rest.first() else {
        let end = tokens.last().map(|token| token.span).unwrap_or_default();
        return SyntaxError::new(end, "unexpected end of the file");
    };
    let failure = Failure {
        source,
        before: &before,
        found,
        next: tokens.get(at + 1).copied(),
        expected: Expected(expected),
    };
    lexical::explain(&failure)
        .or_else(|| habits::explain(&failure))
        .or_else(|| failure.reserved_word())
        .or_else(|| failure.layout())
        .unwrap_or_else(|| failure.mismatch())
}

/// The start of `text`, short enough to quote in a message.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(40).and_then(|(offset, _)| text.get(..offset)) {
        Some(start) => format!("{start}…").into(),
        None => text.into(),
    }
}

/// Where the parser stopped.
struct Failure<'a> {
    source: &'a str,
    /// The tokens of the line that it took.
    before: &'a [Token],
    found: Token,
    next: Option<Token>,
    expected: Expected<'a>,
}

impl Failure<'_> {
    fn text(&self, token: Token) -> &str {
        token.text(self.source)
    }

    fn previous(&self) -> Option<Token> {
        self.before.last().copied()
    }

    /// A keyword that was meant as a name, and that the parser took as the start of a construct.
    fn reserved_word(&self) -> Option<SyntaxError> {
        use Kind::*;
        let word = self.previous().filter(|word| word.kind.is_hard_keyword())?;
        let found = self.found.kind;
        let meant_as_name = match word.kind {
            _ if found == Assign => true,
            Reason | Decide | Analyze | Generate | Sandbox => {
                !found.is_starter() && !found.ends_line()
            }
            When | Not => matches!(found, Comma | Colon | Dot) || found.is_closer(),
            _ => self.before.len() == 1 && found == Dot,
        };
        meant_as_name.then(|| {
            let word_text = self.text(word);
            SyntaxError::new(word.span, format!("`{word_text}` is a reserved word"))
                .help(format!("choose another name, such as `{word_text}_`"))
        })
    }

    fn layout(&self) -> Option<SyntaxError> {
        let error = |message| SyntaxError::new(self.found.span, message);
        Some(match self.found.kind {
            Kind::Newline if self.expected.has("INDENT") => {
                error("expected an indented block after this line")
                    .help("a block holds at least one statement; a comment is not one")
            }
            Kind::Indent if self.before.is_empty() || self.expected.has("NEWLINE") => {
                let first = self.next?;
                let error = SyntaxError::new(first.span, "unexpected indentation");
                match first.kind {
                    Kind::Pipe | Kind::Dot | Kind::Then | Kind::Otherwise => error.help(CONTINUE),
                    Kind::Plus | Kind::And | Kind::Or => error.help(CONTINUE),
                    _ => error.help("only a line such as `task`, `when` or `each` opens a block"),
                }
            }
            Kind::Indent if self.expected.has_expression() && self.before.len() > 1 => {
                self.mismatch().help(CONTINUE)
            }
            Kind::Pipe | Kind::Dot | Kind::Then if self.before.is_empty() => {
                self.mismatch().help(CONTINUE)
            }
            Kind::Colon if self.expected.has("INDENT") => error("a block starts without a `:`")
                .help("delete it, and indent the block on the next line"),
            Kind::Otherwise if self.before.is_empty() && self.expected.has("let") => {
                error("this `otherwise` follows no `when` block")
                    .help("give it the same indentation as its `when`")
            }
            Kind::Recover if self.before.is_empty() && self.expected.has("let") => {
                error("this `recover` follows no `try` block")
                    .help("give it the same indentation as its `try`")
            }
            Kind::HoleEnd if self.previous()?.kind == Kind::HoleStart => {
                SyntaxError::new(self.previous()?.span, "this hole of the template is empty")
                    .help("put an expression in it, or write `\\{` for a brace")
            }
            _ => return None,
        })
    }

    fn mismatch(&self) -> SyntaxError {
        let text = excerpt(self.text(self.found));
        let found = match self.found.kind {
            kind if kind.ends_line() => "the end of the line".to_owned(),
            Kind::Text => "a quoted text".to_owned(),
            Kind::TemplateStart => "a template".to_owned(),
            kind if kind.is_hard_keyword() => format!("the reserved word `{text}`"),
            _ => format!("`{text}`"),
        };
        let previous = self.previous().map_or("", |previous| self.text(previous));
        let message = match self.expected.in_words(previous) {
            Some(expected) => format!("expected {expected}, found {found}"),
            None => format!("did not expect {found} here"),
        };
        SyntaxError::new(self.found.span, message)
    }
}
