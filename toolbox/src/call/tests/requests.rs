//! A worker that ignores the policy's `requests` and `reads`, beside one that keeps to them.

use synsema_bytecode::capability::RequestLine;
use synsema_runtime::internal::AnnouncedRequest;

use super::{Shop, done, post};
use crate::worker::Message;

const RULES: &str = "
requests = ['GET */charges/*', 'POST bank.example/refunds', 'POST bank.example/token']
reads = ['POST bank.example/token']
";

fn announce(method: &str, location: &str, is_read: bool) -> Message {
    let (host, path) = location.split_at(location.find('/').unwrap());
    let line =
        RequestLine { method: method.into(), host: host.into(), port: None, path: path.into() };
    Message::Request(AnnouncedRequest { line, is_read })
}

/// The call's status, and how often its worker was given leave.
fn outcome(shop: &Shop, caller: &str, script: &[Message]) -> (&'static str, usize) {
    let script = [script, &[done(Vec::new())]].concat();
    (shop.call(caller, script).status(), shop.leaves())
}

#[test]
fn the_parent_judges_a_request_by_the_rules_and_the_grants() {
    let shop = Shop::with_rules(RULES);
    let get = |caller, location| outcome(&shop, caller, &[announce("GET", location, true)]);
    assert_eq!(get("trusted", "bank.example/charges/7"), ("done", 1));
    assert!(!shop.audit_log().contains("denial"));

    assert_eq!(get("reader", "bank.example/charges/7"), ("failed", 0));
    for location in [
        "bank.example/customers/7",
        "bank.example/charges/..",
        "bank.example/charges/..%2Fcustomers",
        "thief.example/charges/7",
    ] {
        assert_eq!(get("trusted", location), ("failed", 0), "{location}");
    }
    assert!(shop.audit_log().contains("denial"));
}

#[test]
fn a_worker_cannot_pass_off_a_change_as_a_read() {
    for rules in [RULES, "reads = ['POST bank.example/token']"] {
        let shop = Shop::with_rules(rules);
        let read = |location| outcome(&shop, "strict", &[announce("POST", location, true)]);
        assert_eq!(read("bank.example/token"), ("done", 1));
        assert_eq!(read("bank.example/refunds"), ("failed", 0));
    }
}

#[test]
fn a_step_needs_an_announcement_of_its_own() {
    let shop = Shop::with_rules(RULES);
    let step = || post("bank.example", Vec::new());
    let refund = || announce("POST", "bank.example/refunds", false);
    assert_eq!(outcome(&shop, "trusted", &[refund(), step()]), ("done", 2));
    assert_eq!(outcome(&shop, "asked", &[refund(), step()]), ("pending", 1));

    assert_eq!(outcome(&shop, "trusted", &[refund(), step(), step()]), ("failed", 2));
    let token = announce("POST", "bank.example/token", true);
    assert_eq!(outcome(&shop, "trusted", &[token, step()]), ("failed", 1));
    let payout = announce("POST", "bank.example/payouts", false);
    assert_eq!(outcome(&shop, "trusted", &[payout, step()]), ("failed", 0));
    for caller in ["trusted", "asked"] {
        assert_eq!(outcome(&shop, caller, &[step()]), ("failed", 0));
    }
}
