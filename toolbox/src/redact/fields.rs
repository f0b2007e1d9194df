//! Finding a field's values in any text, in each spelling that the language's encoders and `text` write.
//!
//! Invariant: the text need not be well formed, since a record is often set among other words. Where in
//! doubt, a value is taken: masking too much is the smaller harm.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::iter;

use percent_encoding::percent_decode_str;

use super::{csv, json};

/// How many encodings may lie around a record, as in JSON inside a JSON string inside a CSV cell.
const MAX_LAYERS: usize = 3;

/// What opens a string, longest first.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

/// Gives `found` each text and number that these fields hold.
pub(super) fn find_values(text: &str, names: &BTreeSet<String>, found: &mut dyn FnMut(&str)) {
    search_layers(text, names, MAX_LAYERS, found);
}

fn search_layers(text: &str, names: &BTreeSet<String>, layers: usize, found: &mut dyn FnMut(&str)) {
    search_json(text, names, found);
    for name in names.iter().filter(|name| !name.is_empty() && text.contains(name.as_str())) {
        search_pairs(text, name, found);
        search_toml_tables(text, name, found);
        csv::find_column(text, name, found);
    }
    let Some(layers) = layers.checked_sub(1) else { return };
    for string in between_quotes(text, b'\\').filter(|string| string.contains('\\')) {
        search_layers(&json::unescape(string), names, layers, found);
    }
    for cell in between_quotes(text, b'"').filter(|cell| cell.contains('"')) {
        search_layers(&cell.replace("\"\"", "\""), names, layers, found);
    }
    for word in text.split(|character| !is_url_encoded(character)).filter(|word| word.contains('%'))
    {
        let mut holds_field = false;
        search_layers(&percent_decode_str(word).decode_utf8_lossy(), names, layers, &mut |value| {
            holds_field = true;
            found(value);
        });
        // In an encoded record no value stands alone, so the whole record must go.
        if holds_field {
            found(word);
        }
    }
}

/// The stretches between quotes that `escape` does not come before. Those outside strings are among them,
/// since a stray quote makes it unknowable which is which.
fn between_quotes(text: &str, escape: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    iter::from_fn(move || {
        let text = rest?;
        let mut end = 0;
        loop {
            match text.as_bytes().get(end..).unwrap_or_default() {
                [first, next, ..] if *first == escape && [escape, b'"'].contains(next) => end += 2,
                [] | [b'"', ..] => break,
                _ => end += 1,
            }
        }
        rest = text.get(end + 1..);
        text.get(..end)
    })
}

fn is_url_encoded(character: char) -> bool {
    character.is_ascii_alphanumeric() || "%-._~".contains(character)
}

/// Reading by tokens finds a key however it is escaped.
fn search_json(text: &str, names: &BTreeSet<String>, found: &mut dyn FnMut(&str)) {
    // Before the first brace there is no field, and a stray quote there would hide one.
    let Some(text) = text.find('{').and_then(|start| text.get(start..)) else { return };
    for field in json::field_values(text, names) {
        json::scalars(text.get(field).unwrap_or_default()).for_each(|value| found(&value));
    }
}

/// `"name": value` in JSON, `name: value` in a printed map, `name = value` in TOML and `name=value` in a
/// query. Looking for the name itself works whatever quotes come before it.
fn search_pairs(text: &str, name: &str, found: &mut dyn FnMut(&str)) {
    let mut searched_up_to = 0;
    for (start, _) in text.match_indices(name) {
        if start < searched_up_to {
            continue;
        }
        let before = text.get(..start).unwrap_or_default();
        let after = text.get(start + name.len()..).unwrap_or_default();
        if let Some(value) = value_after_key(before, after) {
            searched_up_to = text.len() - value.len() + take_value(value, found);
        }
    }
}

/// The text from a value on, if the name between these two texts is a key.
fn value_after_key<'a>(before: &str, after: &'a str) -> Option<&'a str> {
    for quote in ['"', '\''] {
        if before.ends_with(quote)
            && let Some(after) = after.strip_prefix(quote)
        {
            return after.strip_prefix(':').or(after.strip_prefix(" = ")).map(str::trim_start);
        }
    }
    if (before.ends_with('{') || before.ends_with(", "))
        && let Some(value) = after.strip_prefix(": ")
    {
        return Some(value);
    }
    if before.ends_with(|character: char| character.is_alphanumeric() || "_-".contains(character)) {
        return None;
    }
    after.strip_prefix(" = ").or(after.strip_prefix('='))
}

/// Gives `found` what the value at the start of a text holds, and tells how long that value is.
fn take_value(text: &str, found: &mut dyn FnMut(&str)) -> usize {
    let mut length = 0;
    let mut depth = 0_usize;
    while let Some(rest) = text.get(length..)
        && let Some(first) = rest.chars().next()
    {
        match first {
            '{' | '[' => depth += 1,
            '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let (content, size) = match first {
            '"' | '\'' => quoted(rest),
            _ if is_mark(first) => ("".into(), first.len_utf8()),
            _ => bare(rest, depth > 0),
        };
        length += size;
        let after = text.get(length..).unwrap_or_default();
        let is_key = depth > 0 && (after.starts_with(':') || after.starts_with(" = "));
        if !is_key {
            found(&content);
        }
        if depth == 0 {
            break;
        }
    }
    length
}

fn is_mark(character: char) -> bool {
    character.is_whitespace() || "{}[],:=".contains(character)
}

/// The content of a string of JSON or TOML, and the string's length.
fn quoted(text: &str) -> (Cow<'_, str>, usize) {
    let quote = QUOTES.into_iter().find(|quote| text.starts_with(quote)).unwrap_or_default();
    let inside = text.get(quote.len()..).unwrap_or_default();
    let has_escapes = quote.starts_with('"');
    let mut end = inside.len();
    let mut is_escaped = false;
    for (offset, character) in inside.char_indices() {
        let is_closed =
            !is_escaped && inside.get(offset..).is_some_and(|rest| rest.starts_with(quote));
        // A stray quote hides nothing below its line.
        if is_closed || (character == '\n' && quote.len() == 1) {
            end = offset;
            break;
        }
        is_escaped = has_escapes && character == '\\' && !is_escaped;
    }
    let content = inside.get(..end).unwrap_or_default().trim_start_matches('\n');
    let content = if has_escapes { json::unescape(content).into() } else { content.into() };
    (content, (end + 2 * quote.len()).min(text.len()))
}

/// A number, a date or the like, and its length. A constant has no content.
fn bare(text: &str, is_nested: bool) -> (Cow<'_, str>, usize) {
    let mut end = text.len();
    for (offset, character) in text.char_indices().skip(1) {
        let rest = text.get(offset..).unwrap_or_default();
        // A time has colons of its own, and only a key's is followed by a space.
        let ends_key = is_nested && (rest.starts_with(": ") || rest.starts_with(" = "));
        let ends_word = character == '\n' || (!is_nested && character.is_whitespace());
        if ends_key || ends_word || "{}],&\"\\".contains(character) {
            end = offset;
            break;
        }
    }
    let word = text.get(..end).unwrap_or_default().trim_end();
    let is_constant = matches!(word, "true" | "false" | "null" | "nothing");
    (if is_constant { "" } else { word }.into(), end)
}

/// TOML writes a field that holds a map as a table: `[customer.card]`, and its pairs below.
fn search_toml_tables(text: &str, name: &str, found: &mut dyn FnMut(&str)) {
    let mut is_in_field = false;
    let mut rest = text;
    while !rest.is_empty() {
        let line = rest.split_inclusive('\n').next().unwrap_or_default();
        let mut length = line.len();
        if let Some(header) = line.trim_end().strip_suffix(']')
            && !header.contains(" = ")
            && let Some((_, keys)) = header.rsplit_once('[')
        {
            is_in_field = keys.split('.').any(|key| key.trim_matches(['"', '\'', ']']) == name);
        } else if is_in_field && let Some(key_length) = line.find(" = ") {
            let start = key_length + " = ".len();
            length = start + take_value(rest.get(start..).unwrap_or_default(), found);
        }
        rest = rest.get(length..).unwrap_or_default();
    }
}
