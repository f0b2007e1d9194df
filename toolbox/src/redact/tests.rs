use serde_json::json;

use super::{MAX_MASKED_BYTES, Mask, Redactor};

fn mask() -> Mask {
    Mask::new(["card".to_owned(), "pin".to_owned()].into())
}

fn masked(result: &str) -> String {
    let mut mask = mask();
    mask.learn(result).unwrap();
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
        "Your card, a discard = 1 and a card_type: 4111 are no fields.\nNor, then, this.",
        "",
    ] {
        assert_eq!(masked(result), result);
    }
}

#[test]
fn a_field_is_found_in_any_text_and_its_neighbours_are_kept() {
    for (result, shown) in [
        (r#"5" wide: {"card": 4111} ok"#, r#"5" wide: {"card": ***} ok"#),
        (r#"{a} 5" {name: "Ana", card: "41 11"}"#, r#"{a} 5" {name: "Ana", card: "***"}"#),
        ("{card: {due: 2026-01-01T10:30:00Z}, n: 7}", "{card: {due: ***}, n: 7}"),
        (r#"["{\"card\": \"Zo\\u00eb\"}"]"#, r#"["{\"card\": \"***\"}"]"#),
        ("Found: card,n\r\n\"41,\"\"11\",7\r\nThe end", "Found: card,n\r\n\"***\",7\r\nThe end"),
        ("card_type;card\nvisa;4111\n", "card_type;card\nvisa;***\n"),
        ("n = 7\ncard = 'a\"bcd'\npin = [1234]\n", "n = 7\ncard = '***'\npin = [***]\n"),
        ("[a.card]\nnumber = 4111\n\n[b]\nn = 7\n", "[a.card]\nnumber = ***\n\n[b]\nn = 7\n"),
        ("/pay?n=7&card=4111&a=b", "/pay?n=7&card=***&a=b"),
        ("/pay?q=%7B%22pin%22%3A%2012%7D&n=7", "/pay?q=***&n=7"),
    ] {
        assert_eq!(masked(result), shown);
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
