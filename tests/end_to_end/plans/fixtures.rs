//! Small tools that call a [`Service`], and the ways to call them.

use std::process::{Child, Stdio};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::FILES;
use super::service::Service;
use crate::shop::Shop;

pub(super) const NET: &str = r#"require net("127.0.0.1")"#;

/// A caller of `tool` whose changes wait for a person.
pub(super) const AGENT: &str = "[callers.agent]\ntools = [\"tool\"]\n";

/// A shop whose tool has the service's address in `api`.
pub(super) fn shop_calling(
    service: &Service,
    header: &str,
    parameters: &str,
    body: &[&str],
) -> Shop {
    let api = format!("let api be \"{}\"", service.url);
    let lines = [&[api.as_str()], body].concat();
    Shop::with(&format!("{NET}\n{header}"), parameters, &lines)
}

/// Its tool pays what `/quote` says, which is 100 at first.
pub(super) fn payer(service: &Service) -> Shop {
    service.set_reply("/quote", r#"{"cents": 100}"#);
    let body = [
        r#"let cents be http_get(api + "/quote").json.cents"#,
        r#"http_post(api + "/pay", {"order": order, "cents": cents})"#,
        r#"give "paid""#,
    ];
    shop_calling(service, "", r#"order = "a""#, &body)
}

/// Its tool takes two steps, with a GET before each, and a write before the first and after the last.
pub(super) fn checkout(service: &Service) -> Shop {
    let body = [
        r#"http_get(api + "/stock/" + order)"#,
        r#"write_file("data/begun-" + order, "yes")"#,
        r#"http_post(api + "/pay/" + order, {"cents": 100})"#,
        r#"http_get(api + "/address/" + order)"#,
        r#"http_post(api + "/ship/" + order, {"loaves": 1})"#,
        r#"write_file("data/ended-" + order, "yes")"#,
        r#"give "shipped""#,
    ];
    shop_calling(service, FILES, "order", &body)
}

pub(super) fn approve_policy(shop: &Shop, policy: &str) {
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.approve();
}

pub(super) fn ctx_of(user: &str) -> Value {
    json!({"from": {"id": user}})
}

/// A plan as `tools plans ID` gives it.
#[track_caller]
pub(super) fn show(shop: &Shop, plan: &str) -> Value {
    shop.report(&format!("plans {plan}"), 0)
}

/// Starts a `tools` command, whose words hold no blanks, and does not wait for it.
pub(super) fn start(shop: &Shop, command: &str) -> Child {
    let words = Vec::from_iter(["tools"].into_iter().chain(command.split(' ')));
    let mut command = shop.0.command(&words).unwrap();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// The result of a call that [`start`] began.
#[track_caller]
pub(super) fn result_of(call: Child) -> String {
    let output = call.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}

/// The same values in every run.
pub(super) fn samples<S: Strategy>(strategy: &S, count: usize) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}
