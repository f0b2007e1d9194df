//! Schemas, structured results and hints, as an MCP client sees them.

use serde_json::{Value, json};

use crate::mcp::client::{Client, LEGACY, MODERN, error, output};
use crate::shop::Shop;

const RECEIPT: &str = "type Card\n    pin: integer\ntype Receipt\n    total: number\n    card: Card\n    note: any\n\
    -- @gives Receipt";

fn with_policy(shop: &Shop, rules: &str) -> Client {
    let policy = format!("[callers.clerk]\ntools = [\"tool\"]\n{rules}\n");
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.approve();
    Client::connect(shop, LEGACY, &["--as", "clerk"])
}

#[test]
fn a_result_of_a_type_comes_as_structured_content_beside_its_text() {
    let shop = Shop::with(RECEIPT, "note = [1]", &["give Receipt(2.5, Card(1234), note)"]);
    for version in [LEGACY, MODERN] {
        let mut client = Client::connect(&shop, version, &[]);
        assert_eq!(client.tools()[0]["outputSchema"]["required"], json!(["total", "card", "note"]));
        let result = &client.call("tool", Value::Null)["result"];
        let wanted = json!({"total": 2.5, "card": {"pin": 1234}, "note": [1]});
        assert_eq!((&result["structuredContent"], &result["isError"]), (&wanted, &json!(false)));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert_eq!(serde_json::from_str::<Value>(text).unwrap(), wanted);
    }
}

#[test]
fn a_masked_field_is_a_string_in_the_schema_of_that_caller() {
    let shop = Shop::with(RECEIPT, "", &["give Receipt(2.5, Card(1234), 0)"]);
    for (rules, schema, pin) in
        [("mask = [\"pin\"]", "string", json!("***")), ("", "integer", json!(1234))]
    {
        let mut client = with_policy(&shop, rules);
        let card = &client.tools()[0]["outputSchema"]["properties"]["card"];
        assert_eq!(card["properties"]["pin"], json!({"type": schema}));
        assert_eq!(
            client.call("tool", json!({}))["result"]["structuredContent"]["card"]["pin"],
            pin
        );
    }
}

#[test]
fn a_result_that_breaks_its_schema_is_an_error_which_says_that_the_tool_ran() {
    let body = [r#"give Receipt(total, Card(1), join(apply(range(size), (n) => "x"), ""))"#];
    let shop = Shop::with(RECEIPT, "total, size = 0", &body);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    for (arguments, cause) in [
        (json!({"total": "free"}), "result.total must be a number, not \"free\"\n{\"total\""),
        (json!({"total": 1, "size": 60_000}), "was too long"),
    ] {
        let response = client.call("tool", arguments);
        let text = error(&response);
        assert!(text.starts_with("The tool has run") && text.contains(cause), "{text:.200}");
    }
}

#[test]
fn a_tool_that_can_wait_for_a_person_promises_no_structured_result() {
    let header = format!("require file.write(\"data/a\")\n{RECEIPT}");
    let shop =
        Shop::with(&header, "", &[r#"write_file("data/a", "")"#, "give Receipt(1, Card(1), 0)"]);
    let mut asking = with_policy(&shop, "mode = \"ask\"");
    assert_eq!(asking.tools()[0].get("outputSchema"), None);
    assert!(output(&asking.call("tool", json!({}))).starts_with("Nothing has happened yet"));

    let mut unattended = with_policy(&shop, "unattended = [\"tool\"]");
    assert!(unattended.tools()[0]["outputSchema"].is_object());
    assert_eq!(unattended.call("tool", json!({}))["result"]["structuredContent"]["total"], 1);
}

#[test]
fn a_result_of_any_other_type_is_only_a_text() {
    let shop = Shop::with("-- @gives list of integer", "", &["give [1]"]);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    assert_eq!(client.tools()[0].get("outputSchema"), None);
    assert_eq!(output(&client.call("tool", json!({}))), "[1]");
}

#[test]
fn hints_follow_what_a_tool_can_reach_and_who_chooses_the_host() {
    const ONE_HOST: &str = r#"require net("a.example")"#;
    const TWO_HOSTS: &str = "require net(\"a.example\")\nrequire net(\"b.example\")";
    let hints =
        |read_only: bool, open: bool| json!({"readOnlyHint": read_only, "openWorldHint": open});
    let withheld = json!({"openWorldHint": true});
    for (header, effect, wanted) in [
        (r#"require file.read("data/*")"#, "read_file(x)", hints(true, false)),
        (r#"require exec("date")"#, r#"run("date", [])"#, hints(false, true)),
        ("require net", r#"http_get("https://a.example/" + x)"#, hints(true, true)),
        (r#"require db.read("data/a.db")"#, "x", hints(true, false)),
        (r#"require db.read("postgres://db.example/shop")"#, "x", hints(true, true)),
        (ONE_HOST, "http_get(x)", hints(true, true)),
        (TWO_HOSTS, "http_get(x)", withheld.clone()),
        (r#"require net("*.example")"#, "http_get(x)", withheld.clone()),
        ("require net", "http_post(x, 1)", hints(false, true)),
    ] {
        let shop = Shop::with(header, "x", &[&format!("give {effect}")]);
        let tools = Client::connect(&shop, LEGACY, &[]).tools();
        assert_eq!(tools[0]["annotations"], wanted, "{header}: {effect}");
    }
}
