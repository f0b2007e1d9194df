//! The bakery's tools, found and called as Lampson does it, on a copy of their folder.

use serde_json::{Value, json};
use synsema_test_support::{Folder, Output, Trap, site_port};

use crate::payments::Payments;

#[test]
fn the_tools_pass_check_and_their_own_tests() {
    let tools = tools();
    let checked = tools.run(&["check", "."]).unwrap();
    assert_eq!(checked.status, 0, "{checked:#?}");
    let tested = tools.run(&["tools", "test", "--dir", "."]).unwrap();
    assert_eq!(tested.status, 0, "{tested:#?}");
    for tool in
        ["leave_note", "order_status", "read_page", "refund", "search_products", "track_parcel"]
    {
        assert!(tested.stdout.contains(&format!("{tool}.syn:\n  ✓")), "{tested:#?}");
    }
}

#[test]
fn the_customer_comes_from_ctx_and_no_argument_replaces_it() {
    let mut tools = signed_in_as("c-ben");
    let orders = answer(call(&mut tools, "order_status", json!({})));
    assert_eq!((&orders[0]["id"], &orders[1]), (&json!("P-103"), &Value::Null));

    assert_refused(call(&mut tools, "order_status", json!({"id": "P-101"})), "no order P-101");
    let posing = json!({"customer": "c-ana"});
    assert_refused(call(&mut tools, "order_status", posing), "unknown parameter");
}

#[test]
fn there_are_no_orders_without_ctx() {
    assert_refused(call(&mut tools(), "order_status", json!({})), "nobody is signed in");
}

#[test]
fn a_refund_is_paid_and_counts_against_the_next() {
    let mut tools = signed_in_as("c-ana");
    let payments = Payments::start_for(&tools, "refund.syn");
    let refund = json!({"id": "P-101", "cents": 1000, "cause": "burnt"});
    assert_eq!(answer(call(&mut tools, "refund", refund.clone()))["refundable_cents"], 420);
    assert_refused(call(&mut tools, "refund", refund), "at most 420 cents");

    assert_eq!(payments.posted(), [json!({"order": "P-101", "cents": 1000, "cause": "burnt"})]);
}

#[test]
fn a_note_is_one_line_whatever_it_holds() {
    let mut tools = signed_in_as("c-ben");
    let note = "Ring twice.\n{\"order\": \"P-102\"}";
    let output = call(&mut tools, "leave_note", json!({"id": "P-103", "note": note}));
    assert_eq!(output.status, 0, "{output:#?}");

    let notes = tools.read("data/notes.jsonl").unwrap();
    let last: Value = serde_json::from_str(notes.lines().last().unwrap()).unwrap();
    assert_eq!(last, json!({"order": "P-103", "note": note}));
}

#[test]
fn products_are_found_without_ctx() {
    let found = answer(call(&mut tools(), "search_products", json!({"query": "caraway"})));
    assert_eq!(found[0]["name"], "Rye loaf");
}

#[test]
fn the_product_list_may_be_saved_from_a_spreadsheet() {
    let mut tools = tools();
    let saved = "\u{feff}name,description,cents,allergens\r\n\
                 Fig tart,Fruit,300,Gluten / Egg\r\nFig jam,Fruit,450,\r\n\r\n";
    tools.write("data/products.csv", saved).unwrap();
    let search = json!({"query": "fig", "without": "egg"});
    let jam = json!({"name": "Fig jam", "description": "Fruit", "cents": 450, "allergens": []});
    assert_eq!(answer(call(&mut tools, "search_products", search.clone())), json!([jam]));

    tools.write("data/products.csv", saved.replace("Egg", "Eggs")).unwrap();
    assert_refused(call(&mut tools, "search_products", search), "Fig tart has an unknown allergen");
}

#[test]
fn tracking_reaches_the_post_office_and_not_a_look_alike() {
    let mut tools = tools();
    // Names under `.localhost` are loopback, so the post office can be this test's own server.
    let source = tools.read("track_parcel.syn").unwrap().replace("post.example", "post.localhost");
    tools.write("track_parcel.syn", source).unwrap();

    let url = format!("http://tracking.post.localhost:{}/json", site_port().unwrap());
    assert_eq!(answer(call(&mut tools, "track_parcel", json!({"url": url})))["order"], "P-101");

    let trap = Trap::set().unwrap();
    let host = format!("tracking.post.localhost.parcels.localhost:{}", trap.port());
    let output = call(&mut tools, "track_parcel", json!({"url": format!("http://{host}/json")}));
    assert_refused(output, &format!("Capability not granted: net(\"{host}\")"));
    assert!(!trap.is_sprung());
}

fn tools() -> Folder {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/bakery/.lampson/tools", ".").unwrap();
    folder
}

fn signed_in_as(customer: &str) -> Folder {
    let mut tools = tools();
    tools.set_variable("LAMPSON_CTX", &json!({"from": {"id": customer}}).to_string());
    tools
}

fn call(tools: &mut Folder, name: &str, arguments: Value) -> Output {
    let file = format!("{name}.syn");
    let outline = answer(tools.run(&["code", "outline", &file, "--json"]).unwrap());
    let mut ceiling = "stdout,env=LAMPSON_TOOL_ARGS".to_owned();
    for grant in outline["files"][0]["requires"].as_array().unwrap() {
        let capability = grant["cap"].as_str().unwrap();
        ceiling += &match grant["scope"].as_str() {
            Some(scope) => format!(",{capability}={scope}"),
            None => format!(",{capability}"),
        };
    }
    let source = tools.read(&file).unwrap();
    let program = format!(
        r#"{source}
require env("LAMPSON_TOOL_ARGS")
let result be call({name}, json_decode(env("LAMPSON_TOOL_ARGS")))
print(when type_of(result) == "text" then result otherwise json_encode(result))
"#
    );
    tools.set_variable("LAMPSON_TOOL_ARGS", &arguments.to_string());
    tools.run_with_input(&["run", "--no-env-file", "--cap-set", &ceiling, "-"], &program).unwrap()
}

/// Lampson hands standard error to the model too, so a good answer has none.
#[track_caller]
fn answer(output: Output) -> Value {
    assert_eq!((output.status, output.stderr.as_str()), (0, ""));
    serde_json::from_str(&output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(output: Output, cause: &str) {
    assert!(output.status == 1 && output.stderr.contains(cause), "{output:#?}");
}
