//! Taking a part out of JSON without parsing it, which would round its large numbers.

use serde::de::{DeserializeOwned, IgnoredAny};

/// The text of an object's member. Of two with one name the last counts, as for a parser. If the
/// object is cut short or faulty, the members before that point are found.
pub(crate) fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut rest = object.trim_ascii_start().strip_prefix('{')?;
    let members = std::iter::from_fn(|| {
        let (key, _) = take::<String>(&mut rest, ':')?;
        let (IgnoredAny, text) = take(&mut rest, ',')?;
        Some((key, text))
    });
    members.filter(|(key, _)| key == name).last().map(|(_, text)| text)
}

/// Takes one value with its text, and the separator after it.
fn take<'a, T: DeserializeOwned>(rest: &mut &'a str, separator: char) -> Option<(T, &'a str)> {
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next()?.ok()?;
    let (text, after) = rest.split_at_checked(values.byte_offset())?;
    let after = after.trim_ascii_start();
    *rest = after.strip_prefix(separator).unwrap_or(after);
    Some((value, text.trim_ascii_start()))
}

#[cfg(test)]
mod tests {
    use super::member;

    #[test]
    fn a_member_is_given_as_it_was_written() {
        let object = r#" { "a" : 1 , "b":{"c": "}\",", "a": 2},"\u0061":1.50e0}"#;
        assert_eq!(member(object, "a"), Some("1.50e0"));
        assert_eq!(member(object, "b"), Some(r#"{"c": "}\",", "a": 2}"#));
        assert_eq!(member(object, "c"), None);
        assert_eq!(member(r#"["a", 1]"#, "a"), None);
    }

    #[test]
    fn members_before_a_fault_are_found() {
        assert_eq!(member(r#"{"a": 1, "b": [2, "#, "a"), Some("1"));
        assert_eq!(member(r#"{"a": 1, "b": [2, "#, "b"), None);
    }
}
