//! The messages for tokens that are mistakes wherever they stand.

use super::{COMMENT, CONTINUE, Failure, excerpt};
use crate::SyntaxError;
use crate::ast::Span;
use crate::tokens::{Kind, MAX_NESTING};

pub(super) fn explain(failure: &Failure) -> Option<SyntaxError> {
    let span = failure.found.span;
    let text = failure.text(failure.found);
    Some(match failure.found.kind {
        Kind::Stray => stray(span, text)?,
        Kind::UnterminatedText => SyntaxError::new(span, "Unterminated string")
            .help("close it on this line; a template, in backticks, can span lines"),
        Kind::Unclosed if text == "`" => SyntaxError::new(span, "Unterminated template")
            .help("close it with a backtick, and each of its holes with `}`"),
        Kind::Unclosed => SyntaxError::new(span, format!("this `{text}` is never closed")),
        Kind::BadNumber => SyntaxError::new(
            span,
            format!("`{}` is not a number", excerpt(text)),
        )
        .help("a `_` stands between two digits, and `0x`, `0o` and `0b` need digits of their base"),
        Kind::BadIndent => SyntaxError::new(span, "this indentation matches no open block")
            .help("line it up with a line above; a tab counts as four spaces"),
        Kind::GluedDashes => {
            let dashes = Span { end: span.start + 2, ..span };
            SyntaxError::new(dashes, "`--` starts a comment, but here it looks like arithmetic")
                .help("write `a - -1` to subtract, or put a space after `--` for a comment")
        }
        Kind::TooDeep => {
            SyntaxError::new(span, format!("the source nests deeper than {MAX_NESTING} levels"))
                .help("move the inner parts into tasks or variables")
        }
        _ => return None,
    })
}

fn stray(span: Span, text: &str) -> Option<SyntaxError> {
    let character = text.chars().next()?;
    let message = match character {
        '&' | '|' => format!("unexpected `{text}`"),
        _ if character.is_ascii_graphic() => format!("unexpected character `{character}`"),
        // It may be invisible, or look like another.
        _ => format!("unexpected character U+{:04X}", u32::from(character)),
    };
    let help = match character {
        '#' => Some(COMMENT),
        ';' => Some("put each statement on a line of its own, with nothing after it"),
        '&' => Some("write `and`"),
        '|' => Some("write `or`, or `|>` for a pipe"),
        '!' => Some("write `not`"),
        '?' => Some("write `when condition then a otherwise b`"),
        '^' => Some("write `**` for a power"),
        '\\' => Some(CONTINUE),
        '“' | '”' | '‘' | '’' => Some("use straight quotes"),
        _ if character.is_whitespace() => Some("replace it with an ordinary space"),
        _ => None,
    };
    Some(SyntaxError { help: help.map(String::from), ..SyntaxError::new(span, message) })
}
