//! What a tool gives, in a call and in its tests.

use serde_json::Value;
use synsema_test_support::Folder;

use crate::shop::{Shop, assert_fails, assert_gives, parsed};

#[test]
fn letters_reach_the_model_as_they_are_and_invisible_characters_as_escapes() {
    let shop = Shop::with("", "", &[r#"give {"pão": "黑麦 🍞\n\u{202e}"}"#]);
    assert_gives(shop.call("{}"), r#"{"pão": "黑麦 🍞\n\u202e"}"#);
}

#[test]
fn a_result_that_json_cannot_hold_is_an_error_that_names_its_path() {
    let body = [
        r#"let price be {"nan": nan, "inf": -inf, "task": upper, "fine": 1.5}[kind]"#,
        r#"give {"lines": [{}, {"price": price}]}"#,
    ];
    let shop = Shop::with("", "kind", &body);
    let call = |kind| shop.call(&format!(r#"{{"kind": "{kind}"}}"#));
    assert_fails(call("nan"), 1, "result.lines[1].price: NaN cannot be written as JSON");
    assert_fails(call("inf"), 1, "result.lines[1].price: -Infinity cannot be written as JSON");
    assert_fails(call("task"), 1, "result.lines[1].price: a task is not data");
    assert_gives(call("fine"), r#"{"lines": [{}, {"price": 1.5}]}"#);
}

const RECEIPTS: &str = r#"intent: "Tries."
type Receipt
    cents: integer

task helper()
    give "anything"

-- @gives Receipt
export task tool(cents)
    when cents == 0
        give nothing
    try
        give Receipt(when helper() == "" then 0 otherwise cents)
    recover
        give Receipt(0)

test "fits"
    assert_eq(tool(1).cents, 1)
test "a text is not converted"
    tool("1")
test "nothing"
    tool(0)
test "as an expected error"
    assert_error(() => tool(1.5))
test "as a callback"
    apply([nan], tool)
"#;

fn test_errors(source: &str) -> Vec<Value> {
    let folder = Folder::new().unwrap();
    folder.write(".lampson/tools/tool.syn", source).unwrap();
    let report = parsed(&folder.run(&["tools", "test", "--json"]).unwrap());
    report["tests"].as_array().unwrap().iter().map(|test| test["error"].clone()).collect()
}

#[test]
fn a_test_fails_when_the_tool_gives_something_else_however_it_is_called() {
    let errors = test_errors(RECEIPTS);
    let causes = [
        r#"result.cents must be an integer, not "1""#,
        "result must be an object with cents, not null",
        "result.cents must be an integer, not 1.5",
        "result.cents: NaN cannot be written as JSON",
    ];
    assert_eq!((errors.len(), &errors[0]), (5, &Value::Null));
    for (error, cause) in errors[1..].iter().zip(causes) {
        assert!(error.as_str().unwrap().contains(cause), "{error}");
    }
}

#[test]
fn a_tool_that_promises_nothing_may_give_anything_in_its_tests() {
    let errors = test_errors(&RECEIPTS.replace("@gives Receipt", "@gives a Receipt"));
    let passed: Vec<_> = errors.iter().map(Value::is_null).collect();
    // The fourth expects an error that now does not come.
    assert_eq!(passed, [true, true, true, false, true]);
}
