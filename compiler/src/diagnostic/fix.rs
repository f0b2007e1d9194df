//! Edits that remove what a diagnostic reports.
//!
//! Invariant: only a fix that is [`Safety::Safe`] may be applied without a person's choice, since
//! whoever can write a tool could otherwise have the checker grant what the tool asks for.

use synsema_grammar::ast::Span;
use synsema_grammar::line_ends;

use super::Place;
use crate::SourceFile;

/// One way to remove a finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, in a few lower-case words.
    pub title: String,
    /// They do not overlap, and are applied all together or not at all.
    pub edits: Vec<Edit>,
    /// Whether it needs a person's choice.
    pub safety: Safety,
}

/// What applying a fix may do, besides removing the finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Safety {
    /// It keeps or narrows the ceiling, and keeps what the author meant.
    Safe,
    /// It keeps the ceiling, and guesses at what the author meant.
    Guess,
    /// It grants more than the file does.
    Widens,
}

impl Fix {
    pub(crate) fn new(
        safety: Safety,
        title: impl Into<String>,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Self {
        Self { title: title.into(), edits: edits.into_iter().collect(), safety }
    }
}

/// New text for a stretch of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edit {
    /// What is replaced. It is empty for an insertion.
    pub place: Place,
    /// What stands there afterwards, with the line ends of that file.
    pub text: String,
}

impl Edit {
    /// The text of `source` after edits that are in order and do not overlap.
    pub(crate) fn apply_all<'a>(
        source: &SourceFile,
        edits: impl IntoIterator<Item = &'a Self>,
    ) -> String {
        let mut text = String::with_capacity(source.text().len());
        let mut start = 0;
        for edit in edits {
            text.extend([source.excerpt(Span { start, end: edit.place.span.start }), &edit.text]);
            start = edit.place.span.end;
        }
        text + source.excerpt(Span { start, end: source.text().len() as u32 })
    }

    /// Each `\n` in `text` becomes the line end that the file uses.
    pub(crate) fn replace(place: Place, text: &str) -> Self {
        let first_line = line_ends::split_inclusive(place.source.text()).next().unwrap_or_default();
        let line_end = line_ends::ending(first_line).unwrap_or("\n");
        Self { text: text.replace('\n', line_end), place }
    }

    /// Deletes the whole lines that `place` touches, with any comment that ends them.
    pub(crate) fn delete_lines(place: Place) -> Self {
        let lines = place.source.lines();
        let last = lines.position(place.span.end.saturating_sub(1).max(place.span.start));
        let span = Span {
            start: lines.line_start(place.start().line).unwrap_or(place.span.start),
            end: lines.line_start(last.line + 1).unwrap_or(place.source.text().len() as u32),
        };
        Self::replace(Place { span, ..place }, "")
    }
}
