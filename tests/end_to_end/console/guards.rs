//! What a request must show, on loopback.

use super::Bakery;
use super::browser::{LinkedConsole, field};
use crate::shop::assert_fails;

#[test]
fn the_link_lets_in_once_and_nothing_else_does() {
    let bakery = Bakery::new();
    let console = LinkedConsole::start(&bakery.shop.0);
    let mut stranger = console.stranger();
    for path in ["/", "/tools", "/tools/pay", "/reach", "/audit", "/audit/1", "/audit/export"] {
        assert_eq!(stranger.get(path).status, 401, "{path}");
    }
    assert_eq!(stranger.follow("/enter?secret=guess").status, 403);
    assert_eq!(stranger.follow("/enter").status, 403);

    let mut browser = console.stranger();
    let entered = console.open_link(&mut browser);
    assert!(entered.header("set-cookie").unwrap().ends_with("; HttpOnly; SameSite=Lax"));
    assert_eq!(console.open_link(&mut stranger).status, 403);
    assert_eq!([stranger.get("/").status, browser.get("/").status], [401, 200]);
    assert_eq!(browser.get("/api/plans").status, 404);
}

#[test]
fn without_an_issuer_it_listens_only_on_loopback() {
    let bakery = Bakery::new();
    assert_fails(bakery.shop.tools(&["console", "--listen", "0.0.0.0:0"]), 2, "only on loopback");
    assert!(LinkedConsole::start(&bakery.shop.0).link.as_str().starts_with("http://127.0.0.1:"));
}

#[test]
fn a_change_needs_a_post_with_its_token_its_origin_and_its_host() {
    let bakery = Bakery::new();
    let id = bakery.call("note", "support", "c-ana", "a");
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();
    let action = format!("/plans/{id}/commit");
    let form = format!("token={}", field(&browser.page(&format!("/plans/{id}")), "token"));

    for (forged, status) in [
        (browser.send("POST", &action, ""), 403),
        (browser.send("POST", &action, "token=guess"), 403),
        (browser.with("Origin", "http://127.0.0.1:1").send("POST", &action, &form), 403),
        (browser.with("Origin", "null").send("POST", &action, &form), 403),
        (browser.with("Origin", "").send("POST", &action, &form), 403),
        (browser.with("Host", "rebound.example").send("POST", &action, &form), 403),
        (browser.with("Host", "rebound.example").get("/"), 403),
        (browser.with("Cookie", "").send("POST", &action, &form), 401),
        (browser.get(&format!("{action}?{form}")), 404),
        (browser.send("PUT", &action, &form), 405),
        (browser.send("POST", &action, &format!("{form}&x={}", "x".repeat(1 << 20))), 413),
    ] {
        assert_eq!(forged.status, status, "{forged:?}");
    }
    assert_eq!(bakery.plan(&id)["state"], "pending");
    assert_eq!(browser.send("POST", &action, &form).status, 303);
    assert_eq!(bakery.plan(&id)["state"], "committed");
}

#[test]
fn every_page_keeps_a_models_text_as_text_and_changes_nothing() {
    let bakery = Bakery::new();
    let id = bakery.call("note", "support", "<script>\u{202e}", "<script>\u{202e}");
    let source = bakery.shop.0.read(".lampson/tools/pay.syn").unwrap();
    bakery.shop.0.write(".lampson/tools/pay.syn", source + "-- <script>\u{202e}\n").unwrap();
    let log = bakery.shop.log();
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();

    let filtered = "/?tool=%3Cscript%3E%E2%80%AE";
    for path in
        ["/", filtered, &format!("/plans/{id}"), "/tools", "/tools/pay", "/audit", "/audit/2"]
    {
        let reply = browser.get(path);
        assert!(reply.body.contains(r"&#60;script&#62;\u{202e}"), "{path}: {reply:?}");
        assert!(!reply.body.contains("<script>") && !reply.body.contains('\u{202e}'), "{path}");
        let policy = reply.header("content-security-policy").unwrap();
        assert!(policy.contains("script-src 'self';") && policy.contains("frame-ancestors 'none'"));
    }
    assert_eq!(bakery.shop.log(), log);
}
