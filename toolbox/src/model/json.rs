//! Looking into JSON without building its tree, which would round its large numbers, limit its depth
//! and take many times its size in memory.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The most values that a call's arguments may hold, and its ctx. Each takes about 100 bytes in each
/// copy that the supervising process makes.
pub(crate) const MAX_VALUES: usize = 250_000;

/// Gives `visit` each member of an object, in order, up to the first fault.
pub(crate) fn visit_members<'json>(
    object: &'json str,
    visit: impl FnMut(String, &'json RawValue),
) -> serde_json::Result<()> {
    let mut parser = serde_json::Deserializer::from_str(object);
    parser.deserialize_map(Members(visit))?;
    parser.end()
}

struct Members<F>(F);

impl<'json, F: FnMut(String, &'json RawValue)> Visitor<'json> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'json>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((name, value)) = members.next_entry()? {
            (self.0)(name, value);
        }
        Ok(())
    }
}

/// How many values lie inside a JSON text, at any depth. An empty list or object counts as holding one.
pub(crate) fn count_values(json: &str) -> usize {
    let mut count = 0;
    let mut is_in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' | b',' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// A JSON text with one value to a line. Only its spacing changes: no key is dropped or moved, and no
/// number is rounded. `None` if the text is not JSON.
pub(crate) fn indent(json: &str) -> Option<String> {
    // Deeper lines are not indented further, so that the result grows no faster than the text.
    const MAX_DEPTH: usize = 16;
    serde_json::from_str::<IgnoredAny>(json).ok()?;
    let new_line = |depth: usize| format!("\n{}", "  ".repeat(depth.min(MAX_DEPTH)));
    let mut indented = String::new();
    let mut depth = 0;
    let mut is_in_string = false;
    let mut characters = json.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            '}' | ']' if indented.trim_end().ends_with(['{', '[']) => {
                depth -= 1;
                indented.truncate(indented.trim_end().len());
            }
            '}' | ']' => {
                depth -= 1;
                indented.push_str(&new_line(depth));
            }
            _ if character.is_ascii_whitespace() => continue,
            _ => {}
        }
        indented.push(character);
        match character {
            '\\' => indented.extend(characters.next()),
            _ if is_in_string => {}
            '{' | '[' => {
                depth += 1;
                indented.push_str(&new_line(depth));
            }
            ',' => indented.push_str(&new_line(depth)),
            ':' => indented.push(' '),
            _ => {}
        }
    }
    Some(indented)
}

/// One spelling for all the ways to write a value: keys sorted, no spaces, and strings escaped alike.
/// Numbers keep their digits. The caller has parsed the text, which bounds the depth of the recursion.
pub(crate) fn canonical(json: &str) -> String {
    if let Ok(members) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) {
        let members =
            members.iter().map(|(name, value)| format!("{name:?}:{}", canonical(value.get())));
        return format!("{{{}}}", members.collect::<Vec<_>>().join(","));
    }
    if let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json) {
        let items = items.iter().map(|item| canonical(item.get()));
        return format!("[{}]", items.collect::<Vec<_>>().join(","));
    }
    match serde_json::from_str::<String>(json) {
        Ok(text) => format!("{text:?}"),
        Err(_) => without_empty_fraction(json.trim()).to_owned(),
    }
}

/// `500.0` becomes `500`. Digits are not parsed, since no float holds all of a long number.
fn without_empty_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, fraction)) if fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn indenting_changes_nothing_but_spacing() {
        let json = r#"{"a":1.10, "a" :[ ],"b":["{\\","x, y"]}"#;
        let indented =
            "{\n  \"a\": 1.10,\n  \"a\": [],\n  \"b\": [\n    \"{\\\\\",\n    \"x, y\"\n  ]\n}";
        assert_eq!(super::indent(json).unwrap(), indented);
        assert_eq!(super::indent("{a}"), None);
    }

    #[test]
    fn spellings_of_one_value_are_canonically_equal_and_close_numbers_are_not() {
        use super::canonical;
        assert_eq!(canonical(r#"{"b": [1], "a": "\u0061"}"#), canonical(r#"{"a":"a","b":[1]}"#));
        assert_eq!(canonical("[500.00]"), canonical("[500]"));
        assert_ne!(canonical("[500.01]"), canonical("[500]"));
        assert_ne!(
            canonical("[100000000000000000000001]"),
            canonical("[100000000000000000000002]")
        );
    }

    #[test]
    fn values_are_counted_and_what_is_in_strings_is_not() {
        assert_eq!(super::count_values(r#"{"a": [1, 2], "b,": "\",[{"}"#), 4);
    }
}
