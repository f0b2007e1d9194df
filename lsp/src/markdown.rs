//! Markdown for the editor to render.
//!
//! Invariant: a user's text is only ever put in code that it cannot close, so it cannot become a
//! link, an image or words that seem to be ours.

use synsema_bytecode::escape::visible;
use tower_lsp::lsp_types::{MarkupContent, MarkupKind};

/// Paragraphs, of which those that are empty are left out.
pub(crate) fn document(paragraphs: impl IntoIterator<Item = String>) -> MarkupContent {
    let paragraphs: Vec<_> = paragraphs.into_iter().filter(|it| !it.is_empty()).collect();
    MarkupContent { kind: MarkupKind::Markdown, value: paragraphs.join("\n\n") }
}

/// One line of source, highlighted.
pub(crate) fn block(text: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    format!("{fence}synsema\n{}\n{fence}", visible(text))
}

/// Text within a line.
pub(crate) fn code(text: &str) -> String {
    let longest = longest_run_of_backticks(text);
    let fence = "`".repeat(longest + 1);
    let padding = if longest == 0 { "" } else { " " };
    format!("{fence}{padding}{}{padding}{fence}", visible(text))
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|it| it != '`').map(str::len).max().unwrap_or(0)
}
