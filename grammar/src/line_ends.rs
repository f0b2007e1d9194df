//! The three ways to end a line, which all mean the same: LF, CRLF and a lone CR.

use std::iter;

/// The characters that line ends are made of.
pub const CHARACTERS: [char; 2] = ['\n', '\r'];

/// The lines of a text, each with its line end. The last may have none.
pub fn split_inclusive(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let (line, rest) = text.split_at(first_line_length(text));
        text = rest;
        Some(line)
    })
}

/// The lines of a text, without their line ends.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    split_inclusive(text).map(|line| line.trim_end_matches(CHARACTERS))
}

/// The line end that a text finishes with, if it has one.
pub fn ending(text: &str) -> Option<&'static str> {
    ["\r\n", "\n", "\r"].into_iter().find(|end| text.ends_with(end))
}

/// The text with each line end written as LF.
pub fn normalize(text: &str) -> String {
    if !text.contains('\r') {
        return text.to_owned();
    }
    text.replace("\r\n", "\n").replace('\r', "\n")
}

fn first_line_length(text: &str) -> usize {
    let Some(offset) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else { return text.len() };
    let (_, rest) = text.split_at(offset);
    if rest.starts_with("\r\n") { offset + 2 } else { offset + 1 }
}
