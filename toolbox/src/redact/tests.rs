use serde_json::json;

use super::{MAX_MASKED_BYTES, Mask, Redactor};
use crate::model::Output;

fn mask() -> Mask {
    Mask::new(["card".to_owned(), "pin".to_owned()].into())
}

fn masked(result: &str) -> String {
    let mut mask = mask();
    mask.learn_result(&Output::Text(result.to_owned())).unwrap();
    mask.hide(result)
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
    let log = "a \" {\n5\" wide\ngot {\"card\": \"a\\\"bcd\"}, {pin: [9876";
    let mut mask = mask();
    mask.learn(log).unwrap();
    let shown = "a \" {\n5\" wide\ngot {\"card\": \"***\"}, {pin: [***";
    assert_eq!(mask.remove_from(log), shown);
}

#[test]
fn too_much_to_search_for_is_an_error() {
    let card = |digits| format!(r#"{{"card": "{}"}}"#, "4".repeat(digits));
    assert!(mask().learn(&card(100)).is_ok());
    let mut mask = mask();
    assert!(mask.learn(&card(MAX_MASKED_BYTES + 1)).is_err());
    assert!(mask.learn("").is_err());
}

fn redactor() -> Redactor {
    let mut redactor = Redactor { mask: mask(), ..Redactor::default() };
    redactor.set_secrets(&["Se\"cret".into(), "77".into(), String::new()]).unwrap();
    redactor.mask.learn(r#"{"card": "Ca\"rd"}"#).unwrap();
    redactor
}

#[test]
fn secrets_and_masked_values_are_found_in_the_same_spellings() {
    let text = r#"Se"cret se"cret Se\"cret, Ca"rd ca"rd Ca\"rd, a77b, Secret"#;
    assert_eq!(redactor().text(text), "*** *** ***, *** *** ***, a***b, Secret");
    assert_eq!(redactor().json(json!({"a77": [77, 78]})), json!({"a***": ["***", 78]}));
}

#[test]
fn a_reviewer_sees_masked_values_and_no_secret() {
    assert_eq!(redactor().for_reviewer().text(r#"Se"cret Ca"rd"#), r#"*** Ca"rd"#);
}
