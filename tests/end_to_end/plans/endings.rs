//! How a plan ends, and who is on record for it.

use serde_json::{Value, json};

use super::fixtures::{AGENT, approve_policy, ctx_of, payer, shop_calling, show};
use super::service::Service;
use super::{FILES, bakery};
use crate::shop::assert_fails;

#[test]
fn a_commit_keeps_its_result_and_its_writes_can_be_undone_even_if_it_failed() {
    let body = [
        r#"write_file("data/order", "refunded")"#,
        r#"http_post(api + "/pay", {"cents": 100})"#,
        "when is_declined",
        r#"    raise "the bank said no""#,
        r#"give "paid""#,
    ];
    let service = Service::start();
    let shop = shop_calling(&service, FILES, "is_declined", &body);
    shop.put("order", "open");
    for (is_declined, exit_status, state, status, output) in
        [(true, 1, "failed", "failed", Value::Null), (false, 0, "committed", "done", json!("paid"))]
    {
        let arguments = json!({"is_declined": is_declined});
        let id = shop.plan_of(&format!("call tool --preview --args {arguments}"), 5);
        assert_eq!(shop.decide("commit", &id).status, exit_status);

        let plan = show(&shop, &id);
        assert_eq!(plan["state"], state);
        assert_eq!(plan["steps"].as_array().unwrap().len(), 1);
        let result = &plan["result"];
        assert_eq!(result["status"], status);
        assert_eq!(result["output"], output);
        assert_eq!(result["error"].to_string().contains("the bank said no"), is_declined);

        assert_eq!(shop.decide("commit", &id).status, 4);
        assert_eq!(shop.data("order").unwrap(), "refunded");
        shop.assert_does("undo", &id);
        assert_eq!(shop.data("order").unwrap(), "open");
    }
    assert_eq!(service.count("POST"), 2);
}

#[test]
fn a_failure_before_the_step_leaves_the_plan_pending() {
    let service = Service::start();
    let shop = payer(&service);
    let plan = shop.pending_plan();
    service.set_reply("/quote", "closed for lunch");
    assert_eq!(shop.decide("commit", &plan).status, 1);
    assert_eq!(shop.states(), ["pending"]);
    assert_eq!(service.count("POST"), 0);

    service.set_reply("/quote", r#"{"cents": 100}"#);
    shop.assert_does("commit", &plan);
    assert_eq!(service.count("POST"), 1);
}

#[test]
fn only_a_pending_plan_can_be_rejected_and_that_is_for_good() {
    let service = Service::start();
    let shop = payer(&service);
    let rejected = shop.pending_plan();
    assert_eq!(shop.tools(&["reject", &rejected, "--reason", "paid in cash"]).status, 0);
    assert_eq!(show(&shop, &rejected)["reason"], "paid in cash");
    shop.assert_refuses("commit", &rejected, "was rejected");
    assert_eq!(service.count("POST"), 0);

    let committed = shop.pending_plan();
    shop.assert_does("commit", &committed);
    assert_fails(shop.tools(&["reject", &committed]), 4, "already committed");
    assert_eq!(shop.states(), ["rejected", "committed"]);
}

#[test]
fn the_log_and_the_plan_name_the_person_who_decided_apart_from_the_caller() {
    let shop = bakery();
    approve_policy(&shop, AGENT);
    let call = format!("call tool --as agent --ctx {}", ctx_of("c-ana"));
    let rejected = shop.plan_of(&call, 5);
    shop.report(&format!("reject {rejected}"), 0);
    let undone = shop.plan_of(&call, 5);
    shop.assert_does("commit", &undone);
    shop.assert_does("undo", &undone);
    assert_eq!(shop.tools(&["revoke"]).status, 0);

    let person = format!("uid:{}", rustix::process::getuid().as_raw());
    let entries = Vec::from_iter(shop.log().into_iter().filter(|entry| entry["actor"] == person));
    let events = Vec::from_iter(entries.iter().map(|entry| &entry["event"]));
    assert_eq!(events, ["approval", "approval", "rejection", "commit", "undo", "revocation"]);
    for decision in &entries[2..5] {
        assert_eq!(decision["caller"], "agent");
        assert_eq!(decision["from"]["id"], "c-ana");
    }
    assert_eq!(show(&shop, &rejected)["actor"], person);
    assert_eq!(show(&shop, &undone)["actor"], person);
    assert_eq!(show(&shop, &undone)["undone_by"], person);
}

#[test]
fn an_approved_edit_makes_a_plan_stale_only_if_it_is_of_its_own_tool() {
    let service = Service::start();
    let shop = payer(&service);
    let kept = shop.pending_plan();
    let lost = shop.plan_of(r#"call tool --preview --args {"order":"b"}"#, 5);
    let other = "intent: \"Counts.\"\nexport task other()\n    give 1\n";
    shop.0.write(".lampson/tools/other.syn", other).unwrap();
    shop.approve();
    shop.assert_does("commit", &kept);

    let source = shop.0.read(".lampson/tools/tool.syn").unwrap();
    shop.0.write(".lampson/tools/tool.syn", source.replace("paid", "sent")).unwrap();
    shop.approve();
    assert_eq!(shop.states(), ["committed", "stale"]);
    shop.assert_refuses("commit", &lost, "its tool");
    assert_eq!(service.count("POST"), 1);
}

#[test]
fn a_listing_is_narrowed_by_state_tool_and_user() {
    let shop = payer(&Service::start());
    let ids = ["c-ana", "c-eva"]
        .map(|user| shop.plan_of(&format!("call tool --preview --ctx {}", ctx_of(user)), 5));
    let [ana, eva] = ids.each_ref().map(String::as_str);
    shop.report(&format!("reject {eva}"), 0);
    for (filter, wanted) in [
        ("--state pending", vec![ana]),
        ("--state rejected", vec![eva]),
        ("--from c-eva", vec![eva]),
        ("--tool tool", vec![ana, eva]),
        ("--tool other", vec![]),
        ("--from c-eva --state pending", vec![]),
    ] {
        let listing = shop.report(&format!("plans {filter}"), 0);
        let plans = listing["plans"].as_array().unwrap();
        let found = Vec::from_iter(plans.iter().map(|plan| plan["id"].as_str().unwrap()));
        assert_eq!(found, wanted, "{filter}");
    }
    assert_fails(shop.tools(&["plans", "--state", "lost"]), 2, "the states are pending");

    let line = shop.tools(&["plans", "--from", "c-ana"]).stdout;
    assert!(line.contains("for c-ana") && line.contains("POST 127.0.0.1"), "{line}");
}
