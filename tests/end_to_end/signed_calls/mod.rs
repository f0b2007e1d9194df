//! `tools serve --http`, as Lampson meets it.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "these are its clients")]

mod bounds;
mod callers;
pub(crate) mod server;
mod stored;

use std::fs;

use serde_json::{Value, json};

use crate::shop::{Shop, assert_fails, assert_gives};
use server::{Reply, SECRET, Server, URL, reply, signed};

fn echo() -> Shop {
    Shop::with("", "value = 1", &["give [value]"])
}

/// A call of `tool` with no arguments.
fn call(id: &str) -> String {
    json!({"call_id": id, "name": "tool", "args": {}, "ctx": {}}).to_string()
}

fn calls_logged(shop: &Shop) -> usize {
    shop.log().iter().filter(|entry| entry["event"] == "call").count()
}

fn output(value: Value) -> Reply {
    (200, json!({"output": value}).to_string())
}

#[track_caller]
fn assert_error((status, body): Reply, wanted: u16, cause: &str) {
    let answer: Value = serde_json::from_str(&body).unwrap();
    assert_eq!(status, wanted, "{body}");
    assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{body}");
}

#[test]
fn only_a_fresh_signature_of_this_body_runs_a_tool() {
    let shop = echo();
    let body = call("first");
    let server = Server::start(&shop, &[]);
    let request = signed(&body, SECRET, 0);
    assert_error(server.ask(&request.replace("first", "other")), 401, "content-digest");
    assert_error(server.ask(&request.replace("Signature:", "X:")), 401, "`signature` is missing");
    assert_error(server.ask(&signed(&body, "whsec_other", 0)), 401, "secret");
    assert_error(server.ask(&signed(&body, SECRET, 301)), 401, "300 seconds");
    assert_error(server.ask(&signed("not JSON", "whsec_other", 0)), 401, "secret");
    assert_eq!(calls_logged(&shop), 0);
    assert_eq!(server.ask(&request), output(json!([1])));
}

#[test]
fn a_body_must_be_an_object_with_a_call_id() {
    let shop = echo();
    let server = Server::start(&shop, &[]);
    let deep = "[".repeat(500_000);
    for body in ["", "{", &deep, r#"{"call_id": "a"} 1"#] {
        assert_error(server.post(body), 400, "not JSON");
    }
    assert_error(server.post(r#"["a", "tool", {}, {}]"#), 400, "not a JSON object");
    for body in ["{}", r#"{"call_id": null}"#, r#"{"call_id": ""}"#, r#"{"call_id": {}}"#] {
        assert_error(server.post(body), 400, "`call_id`");
    }
    assert_eq!(server.post(r#"{"call_id": "a", "name": "tool"}"#), output(json!([1])));
}

#[test]
fn a_call_that_fails_is_answered_with_its_error_and_is_not_run_again() {
    let shop = Shop::with("", "", &[r#"print("for people")"#, r#"raise("sold out")"#]);
    let mut server = Server::start(&shop, &[]);
    let deep = format!(r#"{{"a": {}{}}}"#, "[".repeat(200_000), "]".repeat(200_000));
    for (name, arguments, cause) in [
        ("tool", "{}", "sold out"),
        ("approve", "{}", "no tool named `approve`"),
        ("tool", r#"{"ctx": {}}"#, "unknown argument `ctx`"),
        ("tool", "[]", "must be a JSON object"),
        ("tool", &deep, "recursion limit"),
    ] {
        let body = format!(r#"{{"call_id": "{cause}", "name": "{name}", "args": {arguments}}}"#);
        let answer = server.post(&body);
        assert!(!answer.1.contains("for people"));
        assert_error(answer, 200, cause);
        assert_error(server.post(&body), 409, "used already");
    }
    assert_eq!(server.next_message(), "tool: for people\n");
}

#[test]
fn arguments_ctx_and_results_keep_every_digit() {
    let body = [r#"give [n + 1, json_decode(env("LAMPSON_CTX"))["n"]]"#];
    let shop = Shop::with(r#"require env("LAMPSON_CTX")"#, "n", &body);
    let (status, answer) = Server::start(&shop, &[]).post(
        r#"{"call_id": "a", "name": "tool", "args": {"n": 123456789012345678901234567890},
            "ctx": {"n": 98765432109876543210987654321}}"#,
    );
    let wanted = r#"{"output":[123456789012345678901234567891,98765432109876543210987654321]}"#;
    assert_eq!((status, &*answer.replace(' ', "")), (200, wanted));
}

#[test]
fn of_fifty_copies_one_runs_and_none_after_a_restart() {
    let shop = echo();
    let request = signed(&call("once"), SECRET, 0);
    let servers = [(); 2].map(|()| Server::start(&shop, &[]));
    let copies = Vec::from_iter(servers.iter().cycle().take(50).map(|it| it.send(&request)));
    let mut statuses = Vec::from_iter(copies.into_iter().map(|copy| reply(copy).0));
    statuses.sort_unstable();
    assert_eq!(statuses, [&[200][..], &[409; 49]].concat());

    drop(servers);
    let server = Server::start(&shop, &[]);
    assert_error(server.ask(&request), 409, "used already");
    assert_eq!(calls_logged(&shop), 1);
    assert_eq!(server.post(&call("another")), output(json!([1])));
}

#[test]
fn nothing_runs_while_call_ids_cannot_be_checked() {
    let shop = echo();
    let mut server = Server::start(&shop, &[]);
    let state = shop.0.path().with_file_name("state");
    let away = state.with_file_name("away");
    fs::rename(&state, &away).unwrap();
    fs::write(&state, "").unwrap();
    let error = json!({"error": "the `call_id` cannot be checked, so the tool did not run"});
    assert_eq!(server.post(&call("a")), (503, error.to_string()));
    assert!(server.next_message().contains("cannot use the state folder"));

    fs::remove_file(&state).unwrap();
    fs::rename(&away, &state).unwrap();
    assert_eq!(server.post(&call("a")), output(json!([1])));
}

#[test]
fn a_running_server_follows_the_approval_even_into_a_new_store() {
    let shop = echo();
    let mut server = Server::start(&shop, &[]);
    assert_eq!(server.post(&call("a")), output(json!([1])));
    shop.0.shell("sed -i.old 's/= 1/= 2/' .lampson/tools/tool.syn").unwrap();
    assert_error(server.post(&call("b")), 200, "not approved");
    assert!(server.next_message().contains("`tool.syn` is changed"));
    shop.0.shell("mv ../state/*.sqlite ../moved").unwrap();
    let shop = Shop::approved(shop.0);
    assert_eq!(server.post(&call("c")), output(json!([2])));
    assert_eq!(calls_logged(&shop), 1);
}

#[test]
fn the_signing_secret_reaches_no_tool() {
    let header = "require env(\"SHOP_SIGNING\")\nrequire env(\"SHOP_NAME\")";
    let body = [r#"give env("SHOP_NAME") + " " + env("SHOP_SIGNING", "unset")"#];
    let mut shop = Shop::with(header, "", &body);
    shop.0.set_variable("SHOP_NAME", "bakery");
    shop.0.set_variable("SHOP_SIGNING", SECRET);
    assert_eq!(Server::start(&shop, &[]).post(&call("a")), output(json!("bakery unset")));
    assert_gives(shop.call("{}"), "bakery whsec_example");
}

#[test]
fn a_server_starts_only_with_a_secret_a_whole_url_and_a_free_address() {
    let mut shop = echo();
    shop.0.set_variable("EMPTY", "");
    shop.0.set_variable("SET", SECRET);
    let running = Server::start(&shop, &[]);
    for (url, variable, status, cause) in [
        (URL, "UNSET", 2, "`UNSET` holds no signing secret"),
        (URL, "EMPTY", 2, "`EMPTY` holds no signing secret"),
        ("/lampson/tools", "SET", 2, "not a whole URL"),
        (URL, "SET", 1, "cannot serve at 127.0.0.1"),
    ] {
        let flags = ["--http", &running.address, "--url", url, "--secret-env", variable];
        let ending = shop.0.run(&[&["tools", "serve"], &flags[..]].concat()).unwrap();
        assert_fails(ending, status, cause);
    }
}
