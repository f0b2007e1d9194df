//! Whom a signed call is made for.

use serde_json::json;

use super::assert_error;
use super::server::{Reply, SECRET, Server};
use crate::shop::{Shop, parsed};

const POLICY: &str = r#"
[callers.customer]
users = ["c-*"]
tools = ["tool"]

[callers.baker]
users = ["b-*", "c-both"]
tools = ["tool"]
mode = "yolo"
"#;

fn shop() -> Shop {
    let body = [r#"write_file("data/note", "rye")"#, r#"give "noted""#];
    let Shop(folder) = Shop::with(r#"require file.write("data/*")"#, "", &body);
    folder.write(".lampson/tools/policy.toml", POLICY).unwrap();
    Shop::approved(folder)
}

fn call_from(server: &Server, id: &str) -> Reply {
    server.post(&json!({"call_id": id, "name": "tool", "ctx": {"from": {"id": id}}}).to_string())
}

fn callers_logged(shop: &Shop) -> Vec<String> {
    let calls = shop.log().into_iter().filter(|entry| entry["event"] == "call");
    calls.map(|entry| entry["caller"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_signed_sender_must_be_exactly_one_caller() {
    let shop = shop();
    let server = Server::start(&shop, &[]);
    assert_error(call_from(&server, "stranger"), 200, "caller");
    assert_error(call_from(&server, "c-both"), 200, "caller");
    assert_error(server.post(r#"{"call_id": "a", "name": "tool"}"#), 200, "caller");
    let (status, answer) = call_from(&server, "b-eva");
    assert!(status == 200 && answer.starts_with(r#"{"output":"noted""#), "{answer}");
    assert_eq!(callers_logged(&shop), ["baker"]);
}

#[test]
fn a_named_caller_stands_for_every_sender_and_its_pending_call_is_ordinary_output() {
    let shop = shop();
    let (status, answer) = call_from(&Server::start(&shop, &["--as", "customer"]), "b-eva");
    assert!(status == 200 && answer.starts_with(r#"{"output":"#), "{answer}");
    assert!(answer.contains("plan") && answer.contains("data/note"), "{answer}");
    assert_eq!(shop.data("note"), None);
    assert_eq!(callers_logged(&shop), ["customer"]);
}

#[test]
fn a_server_for_an_unknown_caller_says_so_as_it_starts() {
    let shop = shop();
    let warning = Server::start(&shop, &["--as", "bakr"]).next_message();
    assert_eq!(warning, "warning: no tool is offered: there is no caller named `bakr`\n");
    // This expects the very next message to be the one about stopping.
    Server::start(&shop, &["--as", "baker"]).terminate();
}

#[test]
fn a_commit_keeps_the_servers_cap_and_withholds_its_signing_secret() {
    let header = "require spend(\"EUR\")\nrequire env(\"SHOP_SIGNING\")";
    let body = [
        r#"spend(6, "EUR", "refund")"#,
        r#"assert_error(() => spend(6, "EUR", "again"))"#,
        r#"give env("SHOP_SIGNING", "unset")"#,
    ];
    let mut shop = Shop::with(header, "", &body).with_agent("");
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    shop.0.set_variable("SYNSEMA_SPEND_CEILING", "EUR:10");
    call_from(&Server::start(&shop, &["--as", "agent"]), "c-ana");

    shop.0.set_variable("SYNSEMA_SPEND_CEILING", "EUR:1000");
    shop.0.set_variable("SHOP_SIGNING", SECRET);
    let plans = parsed(&shop.tools(&["plans", "--json"]));
    let id = plans["plans"][0]["id"].as_str().unwrap();
    let report = parsed(&shop.tools(&["commit", id, "--yes", "--json"]));
    assert_eq!(report["output"], "unset", "{report}");
}
