use super::{MAX_MASKED_BYTES, Mask};
use crate::Output;

fn mask() -> Mask {
    Mask::new(["card".to_owned(), "pin".to_owned()].into())
}

fn masked(result: &str) -> String {
    let (mut mask, mut text) = (mask(), result.to_owned());
    mask.learn_result(&Output::Text(text.clone()));
    mask.hide(&mask.values().unwrap(), &mut text);
    text
}

#[test]
fn a_field_is_masked_whatever_it_holds_and_however_it_is_spelt() {
    for (result, shown) in [
        (r#"[{"a": {"card": 4111}}]"#, r#"[{"a": {"card": "***"}}]"#),
        (r#"{"card": {"n": ["}"]}, "n": 1}"#, r#"{"card": "***", "n": 1}"#),
        (r#"{"c\u0061rd" : "x\"\\", "card":null}"#, r#"{"c\u0061rd" : "***", "card":"***"}"#),
        ("\u{feff}{\r\n\t\"pin\": \"\\ud800\"\r\n}", "\u{feff}{\r\n\t\"pin\": \"***\"\r\n}"),
    ] {
        assert_eq!(masked(result), shown);
    }
}

#[test]
fn a_value_is_removed_where_it_recurs() {
    for (result, shown) in [
        (r#"["no. 4111!", 4111, {"card": 4111}]"#, r#"["no. ***!", "***", {"card": "***"}]"#),
        (r#"{"4111": {"card": ["4111"]}}"#, r#"{"***": {"card": "***"}}"#),
        (r#"{"card": "Zo\u00eb K", "to": "Zoë K."}"#, r#"{"card": "***", "to": "***."}"#),
        (r#"{"pin": [1234, 123456], "a": "123456"}"#, r#"{"pin": "***", "a": "***"}"#),
        (
            r#"{"pin": 12, "a": [12, 120, "12 A12"]}"#,
            r#"{"pin": "***", "a": ["***", 120, "*** A12"]}"#,
        ),
        (r#"{"pin": [true, ""], "a": true}"#, r#"{"pin": "***", "a": true}"#),
    ] {
        assert_eq!(masked(result), shown);
    }
}

#[test]
fn all_else_keeps_its_bytes() {
    for result in [
        r#"{"cards": 123456789012345678901234567890, "a": ["card", 1.10, "\u00e9"]}"#,
        r#"The {"card": 4111} is in free text"#,
        "",
    ] {
        assert_eq!(masked(result), result);
    }
}

#[test]
fn no_depth_hides_a_field() {
    let nested = |value| format!("{}{{\"pin\":{value}}}{}", "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(masked(&nested("4111")), nested("\"***\""));
}

#[test]
fn printed_json_is_read_among_other_text() {
    let (mut mask, log) = (mask(), "a \" {\n5\" wide\ngot {\"card\": \"a\\\"bcd\"}, {pin: [9876");
    mask.learn(log);
    let shown = "a \" {\n5\" wide\ngot {\"card\": \"***\"}, {pin: [***";
    assert_eq!(mask.values().unwrap().remove_from(log), shown);
}

#[test]
fn too_much_to_search_for_is_an_error() {
    let mut mask = mask();
    mask.learn(&format!(r#"{{"card": "{}"}}"#, "4".repeat(MAX_MASKED_BYTES + 1)));
    assert!(mask.values().is_err());
}
