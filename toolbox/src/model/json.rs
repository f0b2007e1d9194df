//! Looking into JSON without building its tree, which would round its large numbers, limit its depth
//! and take many times its size in memory.

use std::fmt;

use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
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

#[cfg(test)]
mod tests {
    #[test]
    fn values_are_counted_and_what_is_in_strings_is_not() {
        assert_eq!(super::count_values(r#"{"a": [1, 2], "b,": "\",[{"}"#), 4);
    }
}
