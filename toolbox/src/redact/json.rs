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

use serde::de::IgnoredAny;

const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ':', ','];

pub(super) fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text.trim_start_matches('\u{feff}')).is_ok()
}

/// Strings, bare words, and single marks and blanks, each with its offset.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    iter::from_fn(move || {
        let start = end;
        let rest = text.get(start..)?;
        end += match rest.chars().next()? {
            '"' => string_length(rest),
            mark if ends_word(mark) => mark.len_utf8(),
            _ => rest.find(ends_word).unwrap_or(rest.len()),
        };
        Some((start, text.get(start..end)?))
    })
}

fn ends_word(character: char) -> bool {
    character == '"' || character.is_whitespace() || PUNCTUATION.contains(&character)
}

/// A string ends with its line at the latest, so that a stray quote hides nothing below it.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'\n' || (byte == b'"' && !is_escaped) {
            return offset + 1;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

fn tokens_without_blanks(text: &str) -> impl Iterator<Item = (usize, &str)> {
    tokens(text).filter(|(_, token)| !token.trim().is_empty())
}

/// The text of a string, or the digits of a number. Marks and the three constants have none.
pub(super) fn content(token: &str) -> Option<Cow<'_, str>> {
    if token.starts_with('"') {
        if token.contains('\\')
            && let Ok(decoded) = serde_json::from_str::<String>(token)
        {
            return Some(decoded.into());
        }
        return Some(token.trim_matches('"').into());
    }
    let is_constant = matches!(token.trim(), "" | "true" | "false" | "null");
    if is_constant || token.starts_with(PUNCTUATION) {
        return None;
    }
    Some(token.into())
}

/// A string or a number whose content `rewrite` changes becomes a string with the new content. Every other
/// token keeps its bytes.
pub(super) fn rewrite_scalars(json: &str, rewrite: impl Fn(&str) -> String) -> String {
    let mut rewritten = String::with_capacity(json.len());
    for (_, token) in tokens(json) {
        let old = content(token).unwrap_or_default();
        let new = rewrite(&old);
        if new == old {
            rewritten.push_str(token);
        } else {
            rewritten.push_str(&serde_json::Value::from(new).to_string());
        }
    }
    rewritten
}

/// Where the values of these fields lie, in order. One inside another is not listed.
pub(super) fn field_values(text: &str, names: &BTreeSet<String>) -> Vec<Range<usize>> {
    let mut tokens = tokens_without_blanks(text);
    let mut previous = "";
    let mut values = Vec::new();
    while let Some((_, token)) = tokens.next() {
        if token == ":" && content(previous).is_some_and(|key| names.contains(&*key)) {
            values.extend(take_value(&mut tokens, text.len()));
        }
        previous = token;
    }
    values
}

/// Takes the tokens of one value. A value that is never closed runs to the end of the text.
fn take_value<'a>(
    tokens: &mut impl Iterator<Item = (usize, &'a str)>,
    text_length: usize,
) -> Option<Range<usize>> {
    let mut value_start = None;
    let mut depth = 0_isize;
    for (offset, token) in tokens {
        let start = *value_start.get_or_insert(offset);
        match token {
            "{" | "[" => depth += 1,
            "}" | "]" => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return Some(start..offset + token.len());
        }
    }
    Some(value_start?..text_length)
}

/// The contents of a value's strings and numbers, at any depth. Keys are left out.
pub(super) fn scalars(value: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut tokens = tokens_without_blanks(value).map(|(_, token)| token).peekable();
    iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            let is_key = tokens.peek() == Some(&":");
            if !is_key && let Some(content) = content(token) {
                return Some(content);
            }
        }
    })
}

/// A text with each of JSON's escapes replaced by what it stands for. All else is kept.
pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        let (before, from_escape) = rest.split_at(start);
        plain.push_str(before);
        // An escape has 2 bytes, or 6 with `u`, or 12 for a pair of surrogates.
        let escape = [2, 6, 12].into_iter().find_map(|length| {
            let decoded: char =
                serde_json::from_str(&format!("\"{}\"", from_escape.get(..length)?)).ok()?;
            Some((decoded, length))
        });
        let (character, length) = escape.unwrap_or(('\\', 1));
        plain.push(character);
        rest = from_escape.get(length..).unwrap_or_default();
    }
    plain.push_str(rest);
    plain
}
