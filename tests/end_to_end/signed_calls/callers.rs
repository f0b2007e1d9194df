//! Whom a signed call is made for.

use serde_json::json;

use super::server::{Reply, Server};
use super::{assert_error, output};
use crate::shop::Shop;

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
    assert_eq!(call_from(&server, "b-eva"), output(json!("noted")));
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
