//! Pieces of a source, made safe to print and short enough to read.

use std::borrow::Cow;
use std::ops::Range;

use synsema_bytecode::escape::visible;
use synsema_compiler::{Diagnostic, Place, SourceFile};

/// The bytes shown of each part of a line: before the marked text, of it, and after it.
const MAX_PART: usize = 100;

/// The bytes shown of a message, which may quote any amount of source.
const MAX_SENTENCE: usize = 400;

/// The line on which a place starts.
pub(super) struct Excerpt {
    pub(super) text: String,
    /// The place, in bytes of `text`.
    pub(super) marked: Range<usize>,
}

impl Excerpt {
    pub(super) fn of(place: &Place) -> Self {
        let line = line_range(&place.source, place.start().line);
        let start = (place.span.start as usize).clamp(line.start, line.end);
        let end = (place.span.end as usize).clamp(line.start, line.end);
        let part = |range| place.source.text().get(range).unwrap_or_default();

        let mut text = escaped(&tail(part(line.start..start), MAX_PART));
        let marked_start = text.len();
        text += &escaped(&shortened(part(start..end), MAX_PART));
        // A fault at the end of a line needs a character to point at.
        let after = escaped(&head(part(end..line.end), MAX_PART));
        if text.len() == marked_start && after.is_empty() {
            text.push(' ');
        }
        let marked = marked_start..text.len();
        Self { text: text + &after, marked }
    }

    /// Where the marked text starts, from 1.
    pub(super) fn column(&self) -> u32 {
        self.text.char_indices().take_while(|&(at, _)| at < self.marked.start).count() as u32 + 1
    }
}

/// A message or a help, on one line.
pub(crate) fn sentence(text: &str) -> String {
    visible(&shortened(text, MAX_SENTENCE)).into_owned()
}

/// A message, and on a second line its help.
pub(super) fn with_help(diagnostic: &Diagnostic) -> String {
    let message = sentence(&diagnostic.message);
    match &diagnostic.help {
        Some(help) => format!("{message}\nhelp: {}", sentence(help)),
        None => message,
    }
}

/// The bytes of a line, without its line end.
pub(super) fn line_range(source: &SourceFile, line: u32) -> Range<usize> {
    let start_of =
        |line| source.lines().line_start(line).map_or(source.text().len(), |it| it as usize);
    let start = start_of(line);
    let next = start_of(line + 1);
    let text = source.text().get(start..next).unwrap_or_default();
    let text = text.strip_suffix('\n').unwrap_or(text);
    start..start + text.strip_suffix('\r').unwrap_or(text).len()
}

/// Tabs stay, since the drawing lines its marks up under them.
fn escaped(text: &str) -> String {
    text.split('\t').map(visible).collect::<Vec<_>>().join("\t")
}

fn shortened(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let (_, end) = text.split_at(text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}{end}", head(text, limit / 2)).into()
}

fn head(text: &str, limit: usize) -> Cow<'_, str> {
    match text.split_at(text.floor_char_boundary(limit)) {
        (all, "") => all.into(),
        (kept, _) => format!("{kept}…").into(),
    }
}

fn tail(text: &str, limit: usize) -> Cow<'_, str> {
    match text.split_at(text.ceil_char_boundary(text.len().saturating_sub(limit))) {
        ("", all) => all.into(),
        (_, kept) => format!("…{kept}").into(),
    }
}
