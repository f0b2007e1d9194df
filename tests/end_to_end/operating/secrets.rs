//! `--secrets-dir`, and the host's own secrets.

use serde_json::json;

use super::answer;
use crate::shop::{Shop, assert_fails, assert_gives, parsed};
use crate::signed_calls::server::{Server, signed};

#[test]
fn a_file_is_a_variable_however_it_was_saved_and_mounted() {
    let mut shop = Shop::with(r#"require env("REGION")"#, "", &[r#"give env("REGION", "unset")"#]);
    shop.0.set_variable("REGION", "from the environment");
    let call = || shop.tools(&["call", "tool", "--secrets-dir", "secrets"]);
    assert_fails(call(), 4, "cannot read the secrets in secrets");

    shop.0.write("secrets/..2026/OTHER", "").unwrap();
    assert_gives(call(), "from the environment");
    shop.0.link("secrets/..data", "..2026").unwrap();
    shop.0.link("secrets/REGION", "..data/REGION").unwrap();
    for saved in ["north", "north\n", "\u{feff}north\r\n"] {
        shop.0.write("secrets/..2026/REGION", saved).unwrap();
        assert_gives(call(), "north");
    }
}

#[test]
fn no_grant_opens_the_secrets_or_a_named_store() {
    let mut shop = Shop::with("require file.read", "path", &["give length(read_file(path)) > 0"]);
    shop.0.write("secrets/KEY", "hunter2").unwrap();
    shop.0.write("notes.txt", "rye").unwrap();
    shop.0.set_variable("SYNSEMA_SECRETS_DIR", "secrets");
    shop.0.set_variable("SYNSEMA_STORE", "shop.db");
    shop.approve();
    let read = |path: &str| shop.call(&json!({"path": format!("../../{path}")}).to_string());
    assert_gives(read("notes.txt"), "true");
    for path in ["secrets/KEY", "shop.db", "shop.db-wal"] {
        assert_fails(read(path), 1, "Capability not granted");
    }
}

#[test]
fn the_signing_secret_is_rotated_while_the_server_runs() {
    let shop = Shop::with("", "", &["give 1"]);
    let set = |secrets: &str| shop.0.write("secrets/SHOP_SIGNING", secrets).unwrap();
    set("old\n");
    let server = Server::start(&shop, &["--secrets-dir", "secrets"]);
    let statuses = |round: &str| {
        ["old", "new", ""].map(|secret| {
            let body = json!({"call_id": format!("{round} {secret}"), "name": "tool"}).to_string();
            server.ask(&signed(&body, secret, 0)).0
        })
    };
    assert_eq!(statuses("before"), [200, 401, 401]);
    set("new\r\n\r\nold\r\n");
    assert_eq!(statuses("during"), [200, 200, 401]);
    set("new");
    assert_eq!(statuses("after"), [401, 200, 401]);
    set("\n");
    assert_eq!(statuses("emptied"), [503; 3]);
}

#[test]
fn the_secrets_of_the_host_reach_no_tool_in_its_call_or_in_its_commit() {
    let body = [
        r#"spend(1, "EUR", "flour")"#,
        r#"give apply(["SYNSEMA_STORE", "SHOP_SIGNING", "NOTICES", "REGION"], (name) => env(name, "unset"))"#,
    ];
    let header = r#"require env("SYNSEMA_STORE")
require env("SHOP_SIGNING")
require env("NOTICES")
require env("REGION")
require spend("EUR")"#;
    let mut shop = Shop::with(header, "", &body);
    let policy = "[callers.asked]\nusers = ['c-*']\ntools = ['tool']\n\
                  [callers.till]\nusers = ['till']\ntools = ['tool']\nunattended = ['tool']";
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    for (name, value) in [
        ("SYNSEMA_STORE", "shop.db"),
        ("SHOP_SIGNING", "a"),
        ("NOTICES", "whsec_YWJj"),
        ("REGION", "north"),
    ] {
        shop.0.set_variable(name, value);
    }
    shop.approve();
    let application = crate::plans::service::Service::start();
    let server =
        Server::start(&shop, &["--notify", &application.url, "--notify-secret-env", "NOTICES"]);
    let call = |user: &str| {
        answer(
            &server,
            &json!({"call_id": user, "name": "tool", "ctx": {"from": {"id": user}}}).to_string(),
        )
    };

    let seen = json!(["unset", "unset", "unset", "north"]);
    assert_eq!(call("till")["output"], seen);
    let plan = call("c-ana")["plan"]["id"].take();
    assert_eq!(
        parsed(&shop.tools(&["commit", plan.as_str().unwrap(), "--yes", "--json"]))["output"],
        seen
    );
}

#[test]
fn a_store_that_the_secrets_name_is_never_exchanged_for_the_usual_one() {
    // The usual store has an approval too, so a call there would run.
    let shop = Shop::with("", "", &["give 1"]);
    assert_eq!(shop.tools(&["store", "copy", "--to", "named.db"]).status, 0);
    shop.0.write("secrets/SYNSEMA_STORE", "named.db").unwrap();
    let server = Server::start(&shop, &["--secrets-dir", "secrets"]);
    let status = |id: &str| server.post(&json!({"call_id": id, "name": "tool"}).to_string()).0;
    assert_eq!(status("named"), 200);

    shop.0.write("secrets/SYNSEMA_STORE", "").unwrap();
    assert_eq!(status("empty"), 503);
    assert!(shop.tools(&["--secrets-dir", "secrets", "call", "tool"]).stderr.contains("is empty"));
    shop.0.shell("rm secrets/SYNSEMA_STORE").unwrap();
    assert_eq!(status("gone"), 503);

    shop.0.write("secrets/SYNSEMA_STORE", "named.db").unwrap();
    assert_eq!(status("back"), 200);
}
