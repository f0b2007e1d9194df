//! JSON as a run of tokens.
//!
//! A tree would round large numbers, drop a repeated key and need a limit on depth. Tokens also
//! read the JSON that lies among other text.
//!
//! Invariant: any text has tokens, and they spell it exactly.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter;
use std::ops::Range;

const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ':', ','];

pub(super) fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text.trim_start_matches('\u{feff}')).is_ok()
}

/// Strings, bare words, and single marks and blanks, each with its offset.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends_word = |it: char| it == '"' || it.is_whitespace() || PUNCTUATION.contains(&it);
    let mut start = 0;
    iter::from_fn(move || {
        let rest = text.get(start..)?;
        let length = match rest.chars().next()? {
            '"' => string_length(rest),
            mark if ends_word(mark) => mark.len_utf8(),
            _ => rest.find(ends_word).unwrap_or(rest.len()),
        };
        start += length;
        Some((start - length, rest.get(..length)?))
    })
}

/// A string ends with its line at the latest, so that a stray quote hides nothing below it.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let is_end = byte == b'\n' || (byte == b'"' && !is_escaped);
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    });
    end.map_or(text.len(), |end| end + 2)
}

fn visible_tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(text).filter(|(_, token)| !token.trim().is_empty())
}

/// The text of a string, or the digits of a number. Marks and the three constants have none.
pub(super) fn content(token: &str) -> Option<Cow<'_, str>> {
    if token.starts_with('"') {
        let decoded = token.contains('\\').then(|| serde_json::from_str(token).ok()).flatten();
        return Some(decoded.map_or(token.trim_matches('"').into(), Cow::Owned));
    }
    let is_constant = matches!(token.trim(), "" | "true" | "false" | "null");
    (!is_constant && !token.starts_with(PUNCTUATION)).then_some(token.into())
}

/// Where the values of these fields lie, in order. One inside another is not listed.
pub(super) fn fields(text: &str, names: &BTreeSet<String>) -> Vec<Range<usize>> {
    let (mut tokens, mut key, mut found) = (visible_tokens(text), "", Vec::new());
    while let Some((_, token)) = tokens.next() {
        if token == ":" && content(key).is_some_and(|key| names.contains(&*key)) {
            found.extend(next_value(&mut tokens, text.len()));
        }
        key = token;
    }
    found
}

fn next_value<'a>(
    tokens: &mut impl Iterator<Item = (usize, &'a str)>,
    text_end: usize,
) -> Option<Range<usize>> {
    let (mut first, mut depth) = (None, 0_isize);
    for (start, token) in tokens {
        let first = *first.get_or_insert(start);
        depth += isize::from(matches!(token, "{" | "[")) - isize::from(matches!(token, "}" | "]"));
        if depth <= 0 {
            return Some(first..start + token.len());
        }
    }
    Some(first?..text_end)
}

/// The tokens of a value that are not keys.
pub(super) fn without_keys(value: &str) -> impl Iterator<Item = &str> {
    let mut tokens = visible_tokens(value).map(|(_, token)| token).peekable();
    iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            if tokens.peek() != Some(&":") {
                return Some(token);
            }
        }
    })
}
