//! Text that a model or a stranger may have written.
//!
//! Invariant: it is escaped twice, for invisible characters and then for markup, and is never a link. A page on
//! which somebody decides shows all of it.

use askama::Template;
use askama::filters::HtmlSafe;
use serde_json::Value;
use synsema_toolbox::Escaped;

/// A longer text gets a box that scrolls, so that it cannot push the rest of a page out of sight.
const MAX_UNBOXED_CHARACTERS: usize = 1_500;
const MAX_LABEL_CHARACTERS: usize = 80;

#[derive(Template)]
#[template(path = "parts/text.html")]
pub(super) struct Text {
    escaped: String,
    /// How much there is of it, if it is boxed.
    size: Option<String>,
    has_lines: bool,
}

impl HtmlSafe for Text {}

impl Text {
    pub(super) fn whole(text: &str) -> Self {
        Self::of(&Escaped::new(text))
    }

    pub(super) fn of(escaped: &Escaped) -> Self {
        let count = escaped.as_str().chars().count();
        let is_long = count > MAX_UNBOXED_CHARACTERS;
        let size = if is_long { Some(format!("{} characters", grouped(count))) } else { None };
        Self { escaped: escaped.to_string(), size, has_lines: false }
    }

    /// Its start, for a list that links to the whole.
    pub(super) fn start(text: &str, characters: usize) -> Self {
        let escaped = Escaped::new(&clip(text, characters)).to_string();
        Self { escaped, size: None, has_lines: false }
    }

    /// The start of a name.
    pub(super) fn label(text: &str) -> Self {
        Self::start(text, MAX_LABEL_CHARACTERS)
    }

    /// Lines as one text in a box, where an element for each would be more than a browser can lay out.
    pub(super) fn of_lines<'a>(lines: impl Iterator<Item = (String, &'a Escaped)>) -> Self {
        let lines: Vec<_> = lines.map(|(margin, line)| format!("{margin}{line}")).collect();
        let size = format!("{} lines", grouped(lines.len()));
        Self { escaped: lines.join("\n"), size: Some(size), has_lines: true }
    }
}

pub(super) fn clip(text: &str, characters: usize) -> String {
    let mut rest = text.chars();
    let mut start: String = rest.by_ref().take(characters).collect();
    if rest.next().is_some() {
        start.push('…');
    }
    start
}

/// A text as it is, and any other value as JSON.
pub(super) fn unquoted(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A count with its thousands set apart, as in `1,000,000`.
pub(super) fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_direction_characters_stay_text() {
        let html = Text::whole("<b>\u{202e}é").to_string();
        assert!(html.contains(r"&#60;b&#62;\u{202e}é"), "{html}");
    }

    #[test]
    fn a_long_text_is_boxed_whole_and_says_how_long_it_is() {
        let long = "x".repeat(1_000_000);
        let html = Text::whole(&long).to_string();
        assert!(html.contains(&long) && html.contains("1,000,000 characters"));
        assert!(!Text::whole("x").to_string().contains("characters"));
    }
}
