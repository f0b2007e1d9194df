//! Arguments as clients really send them.

use serde_json::json;

use super::take_back;
use crate::shop::{Shop, assert_fails, assert_gives, parsed};

#[test]
fn a_value_that_is_nearly_right_is_converted_at_any_depth() {
    let shop = take_back();
    let sent = json!({
        "order": "42",
        "lines": r#"[{"sku": "7", "count": "2.0"}, "{\"count\": 1e2, \"sku\": \"[]\"}"]"#,
        "cents": 42.0,
        "cause": null,
    });
    let given = r#"["42", [{"sku": "7", "count": 2}, {"count": 100, "sku": "[]"}], 42, "other"]"#;
    assert_gives(shop.call(&sent.to_string()), given);

    let log = shop.log();
    let logged = &log.iter().rfind(|entry| entry["arguments"].is_object()).unwrap()["arguments"];
    let lines = json!([{"sku": "7", "count": 2}, {"count": 100, "sku": "[]"}]);
    assert_eq!(*logged, json!({"order": "42", "lines": lines, "cents": 42}));
}

#[test]
fn an_error_gives_the_path_and_what_would_fit() {
    let shop = take_back();
    let line = json!({"sku": "a", "count": 1});
    for (name, value, error) in [
        (
            "lines",
            json!([line, {"sku": "a", "count": "two"}]),
            r#"lines[1].count must be an integer, not "two""#,
        ),
        ("lines", json!([{"sku": "a"}]), "lines[0].count is missing, and must be an integer"),
        (
            "lines",
            json!([{"sku": "a", "count": 1, "x": 1}]),
            "lines[0].x is unknown: the fields are sku, count",
        ),
        (
            "lines",
            json!([[]]),
            "lines[0] must be an object with sku, count, not an array of 0 items",
        ),
        ("lines", json!("{}"), r#"lines must be an array, not "{}""#),
        ("order", json!(null), "order must be a string of at most 12 characters, not null"),
        ("order", json!(7), "order must be a string of at most 12 characters, not 7"),
        ("cents", json!(50001), "cents must be an integer from 1 to 50000, not 50001"),
        ("cents", json!("0"), r#"cents must be an integer from 1 to 50000, not "0""#),
        ("cents", json!(1.5), "cents must be an integer from 1 to 50000, not 1.5"),
        ("cause", json!("Late"), r#"cause must be one of "late", "other", not "Late""#),
        ("extra", json!(null), "unknown argument `extra`"),
    ] {
        let mut arguments = json!({"order": "麦".repeat(12), "lines": [line], "cents": 50000});
        arguments[name] = value;
        let output = shop.call(&arguments.to_string());
        assert_eq!((output.status, output.stderr), (2, format!("error: {error}\n")));
    }
    assert!(shop.log().iter().all(|entry| entry["event"] != "call"));
}

#[test]
fn a_type_that_comes_from_a_default_converts_and_refuses_nothing() {
    let shop =
        Shop::with("", r#"sure = false, count = 1, name = "a""#, &["give [sure, count, name]"]);
    assert_gives(
        shop.call(r#"{"sure": "false", "count": " 5", "name": "5"}"#),
        r#"[false, 5, "5"]"#,
    );
    assert_gives(
        shop.call(r#"{"sure": "1", "count": "1e999", "name": 5}"#),
        r#"["1", "1e999", 5]"#,
    );
    assert_gives(shop.call("null"), r#"[false, 1, "a"]"#);
}

#[test]
fn null_is_a_value_for_a_required_parameter_with_no_type() {
    assert_gives(Shop::with("", "value", &["give [value]"]).call(r#"{"value": null}"#), "[null]");
}

#[test]
fn large_numbers_keep_their_digits_and_are_held_to_their_bounds_exactly() {
    let tags = "-- @param small  integer(..9007199254740992)\n-- @param large  integer";
    let shop = Shop::with(tags, "small = 0, large = 0", &["give [small, large]"]);
    assert_gives(
        shop.call(r#"{"small": 9007199254740992, "large": "123456789012345678901234567890.0"}"#),
        "[9007199254740992, 123456789012345678901234567890]",
    );
    assert_fails(shop.call(r#"{"small": 9007199254740993}"#), 2, "small must be an integer");
}

#[test]
fn of_two_members_with_one_name_the_task_gets_the_one_that_was_checked() {
    let shop = Shop::with("-- @param count  integer(..9)", "count", &["give count"]);
    assert_gives(shop.call(r#"{"count": 100, "\u0063ount": 1}"#), "1");
    assert_fails(shop.call(r#"{"count": 1, "count": 100}"#), 2, "not 100");
}

#[test]
fn an_error_stays_short_however_much_is_wrong() {
    let shop = Shop::with("-- @param counts  list of integer", "counts", &["give 1"]);
    let output = shop.call(&json!({"counts": vec!["x".repeat(61); 1000]}).to_string());
    let end = "counts[19] must be an integer, not a string of 61 characters; and more\n";
    assert!(output.stderr.ends_with(end), "{output:?}");
}

#[test]
fn a_refused_value_is_logged_without_secrets_and_masked_values() {
    let header = "require secret(\"KEY\")\n-- @param pin  integer\n-- @param count  integer";
    let mut shop = Shop::with(header, "pin, count", &["give 1"]);
    let policy = "[callers.clerk]\ntools = [\"tool\"]\nmask = [\"pin\"]\n";
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.0.set_variable("KEY", "hunter\"two");
    shop.approve();

    let arguments = json!({"pin": "one two", "count": "hunter\"two"}).to_string();
    let output = shop.tools(&["call", "tool", "--as", "clerk", "--args", &arguments]);
    assert_fails(output, 2, r#"pin must be an integer, not "one two""#);
    let reason = r#"pin must be an integer, not "***"; count must be an integer, not "***""#;
    assert_eq!(shop.log().last().unwrap()["reason"], reason);
}

#[test]
fn two_spellings_of_one_call_wait_as_one_plan() {
    let header = "require file.write(\"data/a\")\n-- @param count  integer";
    let shop = Shop::with(header, "count, note = \"\"", &[r#"write_file("data/a", text(count))"#]);
    let plan_of = |arguments| {
        parsed(&shop.tools(&["call", "tool", "--preview", "--json", "--args", arguments]))["plan"]
            .clone()
    };
    let plan = plan_of(r#"{"count": "5", "note": null}"#);
    assert!(plan.is_string());
    assert_eq!(plan_of(r#"{"count": 5}"#), plan);
    assert_ne!(plan_of(r#"{"count": 6}"#), plan);
}
