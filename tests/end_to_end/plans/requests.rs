//! The policy's `requests` and `reads`, in calls, previews and commits.

use serde_json::json;
use synsema_test_support::{Output, repository_text};

use super::fixtures::{AGENT, approve_policy, result_of, shop_calling, show, start};
use super::service::Service;
use crate::mcp::client::{Client, LEGACY};
use crate::shop::{Shop, assert_fails, assert_gives};

const DENIED: &str = "it is outside the policy's `requests`";
const TOKEN_IS_READ: &str = "reads = ['POST 127.0.0.1/token']";

fn approve_rules(shop: &Shop, rules: &str) {
    let others = "[callers.strict]\ntools = ['tool']\nmode = 'strict'\n\
                  [callers.trusted]\ntools = ['tool']\nunattended = ['tool']";
    approve_policy(shop, &format!("{AGENT}{others}\n[tools.tool]\n{rules}\n"));
}

/// Its tool sends whatever request it is told to.
fn relay(service: &Service, rules: &str) -> Shop {
    let shop = shop_calling(service, "", "method, path", &["give http(method, api + path).status"]);
    approve_rules(&shop, rules);
    shop
}

fn send(shop: &Shop, caller: &str, method: &str, path: &str) -> Output {
    let arguments = json!({"method": method, "path": path}).to_string();
    shop.tools(&["call", "tool", "--as", caller, "--args", &arguments])
}

#[test]
fn only_the_listed_requests_reach_the_server() {
    let service = Service::start();
    let shop = relay(&service, "requests = ['GET 127.0.0.1/charges/*', 'POST 127.0.0.1/refunds']");
    for (method, path) in [
        ("DELETE", "/charges/7"),
        ("GET", "/refunds"),
        ("POST", "/refunds/../payouts"),
        ("GET", "/charges/%2e%2E/customers"),
        ("GET", "/charges/..\\customers"),
        ("GET", "/charges/.\n./customers"),
        ("GET", "/charges/..%2fcustomers"),
        ("GET", "/charges/7%2Fcard"),
        ("GET", "/customers?/charges/7"),
    ] {
        assert_fails(send(&shop, "trusted", method, path), 1, DENIED);
    }
    assert_eq!(service.count(""), 0);
    let denial = shop.log().into_iter().find(|entry| entry["event"] == "denial").unwrap();
    assert!(denial["capability"].as_str().unwrap().ends_with("for DELETE /charges/7"), "{denial}");

    assert_gives(send(&shop, "trusted", "GET", "/charges/7?all=a/b"), "200");
    assert_gives(send(&shop, "trusted", "post", "/payouts/../refunds"), "200");
    let lines = Vec::from_iter(service.received("").into_iter().map(|request| request.line));
    assert_eq!(lines, ["GET /charges/7?all=a/b", "POST /refunds"]);
}

#[test]
fn nobody_is_asked_about_a_request_that_is_not_listed() {
    let service = Service::start();
    let shop = relay(&service, "requests = ['POST 127.0.0.1/refunds']");
    assert_fails(send(&shop, "agent", "POST", "/payouts"), 1, DENIED);
    assert!(shop.states().is_empty());
    assert_eq!(send(&shop, "agent", "POST", "/refunds").status, 5);
    assert_eq!(service.count(""), 0);
}

#[test]
fn a_listed_request_still_needs_the_ceiling_and_the_callers_grants() {
    let service = Service::start();
    let shop = Shop::with(r#"require net("127.0.0.1")"#, "url", &["give http_get(url).status"]);
    let offline = "[callers.offline]\ntools = ['tool']\ngrants = []";
    approve_policy(&shop, &format!("{AGENT}{offline}\n[tools.tool]\nrequests = ['* */**']"));
    let get = |caller, url: &str| {
        shop.tools(&["call", "tool", "--as", caller, "--args", &json!({"url": url}).to_string()])
    };
    assert_fails(get("offline", &service.url), 1, "Capability not granted");
    assert_fails(get("agent", &service.url.replace("127.0.0.1", "localhost")), 1, "not granted");
    assert_eq!(service.count(""), 0);
    assert_gives(get("agent", &service.url), "200");
}

#[test]
fn a_read_is_sent_in_a_preview_and_waits_for_nobody() {
    let service = Service::start();
    let shop = relay(&service, "reads = ['POST 127.0.0.1/search/**']");
    let preview = r#"call tool --as trusted --preview --args {"method":"POST","path":"/search"}"#;
    assert_eq!(shop.report(preview, 0)["output"], 200);
    for caller in ["agent", "strict"] {
        assert_gives(send(&shop, caller, "POST", "/search/rye"), "200");
    }
    assert!(shop.states().is_empty() && shop.log().iter().all(|entry| entry["event"] != "change"));

    for (method, path) in
        [("PUT", "/search"), ("POST", "/search/../pay"), ("POST", "/search/..%2Fpay")]
    {
        assert_eq!(send(&shop, "agent", method, path).status, 5, "{method} {path}");
        assert_eq!(send(&shop, "strict", method, path).status, 4, "{method} {path}");
    }
    assert_eq!([service.count("POST /search"), service.count("")], [3, 3]);
}

#[test]
fn a_tool_that_only_reads_takes_no_turn() {
    let service = Service::start();
    let shop = shop_calling(&service, "", "", &[r#"give http_post(api + "/token", {}).status"#]);
    approve_rules(&shop, &format!("requests = ['POST 127.0.0.1/token']\n{TOKEN_IS_READ}"));
    service.hold("POST");
    let calls =
        [(); 2].map(|()| start(&shop, r#"call tool --as agent --ctx {"from":{"id":"ana"}}"#));
    service.wait_for("POST", 2);
    service.release();
    assert_eq!(calls.map(result_of), ["200", "200"]);
}

#[test]
fn a_tool_is_offered_as_read_only_if_all_of_its_requests_are_reads() {
    for (path, is_read_only) in [("token", true), ("*", false)] {
        let rules = format!("requests = ['POST 127.0.0.1/{path}']\n{TOKEN_IS_READ}");
        let shop = relay(&Service::start(), &rules);
        let tools = Client::connect(&shop, LEGACY, &["--as", "agent"]).tools();
        let offered = tools.iter().find(|tool| tool["name"] == "tool").unwrap();
        assert_eq!(offered["annotations"]["readOnlyHint"], is_read_only);
        assert_eq!(tools.iter().any(|tool| tool["name"] == "plan_status"), !is_read_only);
    }
}

#[test]
fn a_payment_with_a_new_token_and_a_signature_commits_as_it_was_shown() {
    let service = Service::start();
    let body = [
        r#"let assertion be jwt_sign({"iss": "shop"}, secret("KEY"), {"alg": "ES256", "expires_in": 60})"#,
        r#"let access be http_post(api + "/token", form = {"assertion": assertion}).json.token"#,
        r#"let upload be multipart_encode([{"name": "cents", "value": 450}])"#,
        r#"let headers be {"Authorization": "Bearer " + access, "X-Token": as_secret(access)}"#,
        r#"set headers["Signature"] to decode(ecdsa_p256_sign(upload.body, secret("KEY")), "hex")"#,
        r#"give http_post(api + "/pay", upload.body, headers).status"#,
    ];
    let mut shop = shop_calling(&service, "require secret(\"KEY\")\nrequire time", "", &body);
    shop.0.set_variable("KEY", &repository_text("tests/keys/p256.key").unwrap());
    approve_rules(&shop, TOKEN_IS_READ);

    service.set_post_reply("/token", r#"{"token": "first-token"}"#);
    let plan = shop.plan_of("call tool --as agent", 5);
    let shown = show(&shop, &plan).to_string();
    assert!(shown.contains("/pay") && !shown.contains("first-token"), "{shown}");
    assert_eq!([service.count("POST /token"), service.count("POST /pay")], [1, 0]);

    service.set_post_reply("/token", r#"{"token": "second-token"}"#);
    shop.assert_does("commit", &plan);
    let paid = service.received("POST /pay").remove(0);
    assert!(paid.headers.contains(&"authorization: Bearer second-token".to_owned()), "{paid:?}");
    let signature = paid.headers.iter().find(|header| header.starts_with("signature")).unwrap();
    assert!(shown.contains(signature), "{shown}");
}

#[test]
fn a_plan_is_stale_once_its_tools_rules_for_requests_change() {
    let service = Service::start();
    let shop = shop_calling(&service, "", "", &[r#"give http_post(api + "/pay", {}).status"#]);
    approve_rules(&shop, "requests = ['POST 127.0.0.1/pay']");
    let plan = shop.plan_of("call tool --as agent", 5);
    approve_rules(&shop, "requests = ['POST 127.0.0.1/*']");
    assert_eq!(shop.states(), ["stale"]);
    approve_rules(&shop, "requests = ['post 127.0.0.1/pay']");
    shop.assert_does("commit", &plan);
}

#[test]
fn a_denial_shows_no_secret_that_was_in_the_path() {
    let service = Service::start();
    let header = r#"require secret("KEY") for net("127.0.0.1")"#;
    let body = [r#"give http_get(api + path + secret("KEY")).status"#];
    let mut shop = shop_calling(&service, header, "path", &body);
    shop.0.set_variable("KEY", "velvet jam");
    approve_rules(&shop, "requests = ['GET 127.0.0.1/hooks/*']");
    let get = |path| {
        shop.tools(&["call", "tool", "--as", "agent", "--args", &json!({"path": path}).to_string()])
    };
    assert_fails(get("/other/"), 1, "GET /other/secret(KEY)");
    assert_gives(get("/hooks/"), "200");
    assert!(!shop.tools(&["audit"]).stdout.contains("velvet"));
}

#[test]
fn a_tools_tests_are_held_to_its_requests() {
    let test = "give http_delete(\"https://pay.example/charges/7\").status\ntest \"cancels\"\n    \
                test_response(\"https://pay.example/charges/7\", {})\n    assert_eq(tool(), 200)";
    let shop = Shop::with(r#"require net("pay.example")"#, "", &[test]);
    approve_rules(&shop, "requests = ['GET pay.example/charges/*']");
    let output = shop.tools(&["test"]);
    assert!(output.status == 1 && output.stdout.contains(DENIED), "{output:?}");
    approve_rules(&shop, "requests = ['DELETE pay.example/charges/*']");
    assert_eq!(shop.tools(&["test"]).status, 0);
}
