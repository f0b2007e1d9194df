//! Whose rights and whose ctx a request has.

use std::thread;

use serde_json::{Value, json};

use super::client::Request;
use super::{Site, URL, shop, user_of};
use crate::shop::assert_fails;

#[test]
fn a_call_has_the_user_of_its_token_whatever_its_body_says() {
    let site = Site::start(&[]);
    let claims =
        json!({"name": "Ana", "email": "ana@shop.example", "groups": ["vip"], "scope": "a"});
    let other = json!({"from": {"id": "c-ben"}});
    let params = json!({"name": "whoami", "arguments": {}, "ctx": other, "_meta": {"ctx": other}});
    let request = Request::new("tools/call", params).with("Mcp-Name", "whoami");
    let response = request.bearing(&site.token_with("c-ana", claims)).to(&site.server);
    let ana = json!({"id": "c-ana", "name": "Ana", "email": "ana@shop.example", "groups": ["vip"]});
    assert_eq!(user_of(&response), ana);
}

#[test]
fn other_claims_can_name_the_user_and_the_groups() {
    let site = Site::start(&["--user-claim", "uid", "--groups-claim", "roles"]);
    let token = site.token_with("c-ana", json!({"uid": 7, "roles": "support", "groups": ["vip"]}));
    assert_eq!(user_of(&site.whoami(&token)), json!({"id": "7", "groups": ["support"]}));
    assert_eq!(site.whoami(&site.issuer.token("c-ana")).status, 401);
}

#[test]
fn each_user_is_listed_and_can_call_only_their_own_tools() {
    let site = Site::start(&[]);
    let ana = site.issuer.token("c-ana");
    let staff = site.token_with("s-1", json!({"groups": ["bakers", "support"]}));
    let list = |token| Request::new("tools/list", json!({})).bearing(token).to(&site.server);
    assert_eq!(list(&ana).tool_names(), ["whoami", "permissions"]);
    assert_eq!(list(&staff).tool_names(), ["takings", "whoami", "permissions"]);
    assert_eq!(list(&ana).body["result"]["cacheScope"], "private");

    let takings = |token| Request::call("takings", json!({})).bearing(token).to(&site.server);
    assert_eq!(takings(&staff).output(), "900");
    assert_eq!(takings(&ana).error(), "there is no tool named `takings`");
}

#[test]
fn a_user_with_no_caller_or_with_two_is_forbidden() {
    let site = Site::start(&[]);
    let stranger = site.token_with("x-1", json!({"groups": ["Support"]}));
    let both = site.token_with("c-ana", json!({"groups": ["support"]}));
    for (token, cause) in [(stranger, "no caller matches"), (both, "several callers match")] {
        for request in [
            Request::call("whoami", json!({})),
            Request::call("permissions", json!({})),
            Request::new("tools/list", json!({})),
            Request::new("server/discover", json!({})),
        ] {
            let response = request.bearing(&token).to(&site.server);
            assert_eq!(response.status, 403, "{response:?}");
            assert!(response.body["error"].as_str().unwrap().starts_with(cause), "{response:?}");
        }
    }
    assert_eq!(site.calls_started(), 0);
    assert_eq!(site.shop.log().iter().filter(|entry| entry["event"] == "refusal").count(), 2);

    let named = Site::start(&["--as", "staff"]);
    assert_eq!(user_of(&named.whoami(&named.issuer.token("x-1"))), json!({"id": "x-1"}));
}

#[test]
fn without_a_policy_the_server_does_not_start_and_a_running_one_runs_nothing() {
    let site = Site::start(&[]);
    let token = site.issuer.token("c-ana");
    assert_eq!(site.whoami(&token).status, 200);

    assert_eq!(site.shop.0.shell("rm .lampson/tools/policy.toml").unwrap().status, 0);
    site.shop.approve();
    assert_eq!(site.whoami(&token).status, 403);
    assert_eq!(site.calls_started(), 1);
    let serve = ["serve", "--mcp-http", "127.0.0.1:0", "--url", URL, "--issuer", site.issuer.url()];
    assert_fails(site.shop.tools(&serve), 2, "no `policy.toml`");
}

#[test]
fn a_stopped_toolbox_tells_the_operator_why_and_the_user_only_that() {
    let mut site = Site::start(&[]);
    let token = site.issuer.token("c-ana");
    site.shop.0.write(".lampson/tools/hidden_name.syn", "give 1").unwrap();
    for tool in ["whoami", "permissions"] {
        let response = Request::call(tool, json!({})).bearing(&token).to(&site.server);
        assert!(response.error().starts_with("not approved"), "{response:?}");
        assert!(!response.error().contains("hidden_name"), "{response:?}");
    }
    assert!(site.server.next_message().contains("`hidden_name.syn` is new"));
    site.shop.approve();
    assert_eq!(user_of(&site.whoami(&token)), json!({"id": "c-ana"}));
}

#[test]
fn of_many_users_at_once_none_gets_the_ctx_or_the_result_of_another() {
    let site = Site::start(&[]);
    let call_as = |user: String| {
        let token = site.issuer.token(&user);
        for round in 0..5 {
            let note = format!("{user} {round}");
            let response =
                Request::call("whoami", json!({"note": note})).bearing(&token).to(&site.server);
            let seen: Value = serde_json::from_str(response.output()).unwrap();
            assert_eq!(seen, json!({"ctx": {"from": {"id": user}}, "note": note}));
        }
    };
    thread::scope(|scope| {
        for number in 0..64 {
            scope.spawn(move || call_as(format!("c-{number}")));
        }
    });
    assert_eq!(site.calls_started(), 320);
    assert_eq!(site.shop.tools(&["audit", "--verify"]).status, 0);
}

#[test]
fn flags_that_would_leave_the_server_open_are_refused() {
    let shop = shop();
    let serve = |address, flags: &[&str]| {
        shop.tools(&[&["serve", "--mcp-http", address, "--url", URL], flags].concat())
    };
    let local = "127.0.0.1:0";
    let issuer = "https://login.shop.example";
    assert_fails(serve(local, &[]), 2, "--issuer");
    assert_fails(serve("0.0.0.0:0", &["--no-auth"]), 2, "only on loopback");
    assert_fails(serve(local, &["--no-auth", "--issuer", issuer]), 2, "cannot be used with");
    assert_fails(serve(local, &["--issuer", issuer, "--ctx", "{}"]), 2, "cannot be used with");
    assert_fails(
        serve(local, &["--issuer", "http://login.shop.example"]),
        2,
        "must be an `https` URL",
    );
    assert_fails(serve(local, &["--issuer", issuer, "--allow-origin", "*"]), 2, "not an origin");
}
