//! `rate` and `groups` in the policy.

use serde_json::json;
use synsema_test_support::{Folder, Output};

use crate::shop::{Shop, assert_fails, assert_gives, parsed};

const POLICY_FILE: &str = ".lampson/tools/policy.toml";

fn shop(policy: &str) -> Shop {
    let tool = |name| format!("intent: \"Tries.\"\nexport task {name}()\n    give 1\n");
    let folder = Folder::new().unwrap();
    folder.write(".lampson/tools/search.syn", tool("search")).unwrap();
    folder.write(".lampson/tools/refund.syn", tool("refund")).unwrap();
    folder.write(POLICY_FILE, policy).unwrap();
    Shop::approved(folder)
}

fn call(shop: &Shop, tool: &str, user: Option<&str>) -> Output {
    let ctx = user.map_or(json!({}), |id| json!({"from": {"id": id}}));
    shop.tools(&["call", tool, "--as", "support", "--ctx", &ctx.to_string()])
}

#[test]
fn each_user_is_held_to_the_rate_of_the_caller_and_of_the_tool() {
    let shop = shop(
        "[callers.support]\ntools = ['search', 'refund']\nrate = '3/day'\n[tools.refund]\nrate = '1/hour'",
    );
    let ana = Some("c-ana");
    assert_gives(call(&shop, "refund", ana), "1");
    assert_fails(call(&shop, "refund", ana), 4, "the rate is 1/hour; try again in 3");
    assert_gives(call(&shop, "refund", Some("c-ben")), "1");

    assert_gives(call(&shop, "search", ana), "1");
    assert_gives(call(&shop, "search", ana), "1");
    assert_fails(call(&shop, "search", ana), 4, "the rate is 3/day; try again in 86");

    // Calls with no user share one count.
    assert_gives(call(&shop, "refund", None), "1");
    assert_fails(call(&shop, "refund", None), 4, "1/hour");

    let count = |event: &str| shop.log().iter().filter(|entry| entry["event"] == event).count();
    assert_eq!((count("call"), count("refusal")), (5, 3));
}

#[test]
fn a_commit_is_not_counted_again() {
    let shop =
        Shop::with(r#"require spend("EUR")"#, "", &[r#"spend(1, "EUR", "flour")"#, "give 1"]);
    shop.0.write(POLICY_FILE, "[callers.support]\ntools = ['tool']\nrate = '1/day'").unwrap();
    shop.approve();
    let pending = parsed(&shop.tools(&["call", "tool", "--as", "support", "--json"]));
    let commit = shop.tools(&["commit", pending["plan"].as_str().unwrap(), "--yes"]);
    assert_eq!(commit.status, 0, "{commit:?}");
    assert_fails(call(&shop, "tool", None), 4, "1/day");
}

#[test]
fn the_review_explains_groups_and_rates_and_puts_what_they_widen_first() {
    let policy = |groups: &str, of_caller: &str, of_tool: &str| {
        format!("[callers.support]\ngroups = {groups}\n{of_caller}\n[tools.refund]\n{of_tool}\n")
    };
    let shop = shop(&policy("['leads', 'staff']", "rate = '60/min'", "rate = '5/day'"));
    let widened_by = |policy: String| {
        shop.0.write(POLICY_FILE, policy).unwrap();
        parsed(&shop.tools(&["review", "--format", "json"]))["widened"].take()
    };
    assert_eq!(widened_by(policy("['leads']", "rate = '1/s'", "rate = '4/day'")), json!([]));
    assert_eq!(
        widened_by(policy("['leads', 'guests']", "rate = '2/s'", "")),
        json!([
            "refund may be called without limit, and it was 5/day",
            "caller support gains every user in guests",
            "caller support may call more often: 2/s, and it was 60/min",
        ])
    );
    let review = shop.tools(&["review"]).stdout;
    assert!(review.contains("2/s  <- for each user, all tools together"), "{review}");

    shop.0.write(POLICY_FILE, policy("[]", "rate = '60 a minute'", "")).unwrap();
    assert!(shop.tools(&["review"]).stderr.contains("policy.toml:3: `rate` must be"));
}
