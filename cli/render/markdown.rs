//! A review as Markdown, for a comment on a pull request.
//!
//! Invariant: all that a source or a file's name can choose stands in a code span or a fenced block.
//! There it cannot mention a user, load an image or pose as our own words.

use std::io::{self, Write};

use synsema_toolbox::{Item, Report, ReportLine, Section, Tone};

use super::defused;
use super::report::plain_items;

pub(crate) fn markdown(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for (position, section) in report.sections.iter().enumerate() {
        let level = if position == 0 { "##" } else { "###" };
        writeln!(out, "{level} {}\n", heading(section))?;

        let (language, content) = match section.items.as_slice() {
            [Item::Diff(hunks)] => ("diff", diff(hunks)),
            items => ("text", plain_items(items)?),
        };
        if !content.is_empty() {
            let fence = backticks_around(&content, 3);
            writeln!(out, "{fence}{language}\n{content}{fence}\n")?;
        }
    }
    Ok(())
}

fn heading(section: &Section) -> String {
    let text = defused(section.heading.as_str());
    // GitHub also turns `:name:` into a picture, so a colon must end a word.
    let words = text.trim_end_matches('.').replace(": ", " ");
    let is_prose = words
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || " ,".contains(character));
    if is_prose && !matches!(section.tone, Tone::Name | Tone::File) {
        return text;
    }
    let quote = backticks_around(&text, 1);
    // The spaces are dropped when it is shown, and keep a backtick at either end apart from the quote.
    format!("{quote} {text} {quote}")
}

/// The sign comes first, which is what colours a line.
fn diff(hunks: &[Vec<ReportLine>]) -> String {
    let line = |line: &ReportLine| {
        format!("{}\n", defused(&format!("{}{:>4}  {}", line.sign, line.number, line.text)))
    };
    let hunks: Vec<String> = hunks.iter().map(|hunk| hunk.iter().map(line).collect()).collect();
    hunks.join("  ...\n")
}

/// A run of backticks that is longer than any in the text, so that nothing in the text can close it.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    "`".repeat(at_least.max(longest + 1))
}
