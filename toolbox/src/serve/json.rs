//! Taking a part out of JSON without parsing it, which would round its large numbers.

use crate::model::json::visit_members;

/// The text of an object's member. Of two with one name the last counts, as for a parser. If the
/// object is cut short or faulty, the members before that point are found.
pub(super) fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut found = None;
    // A fault only ends the search.
    _ = visit_members(object, |key, value| {
        if key == name {
            found = Some(value.get());
        }
    });
    found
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
