//! The policy's `requests` and `reads`, as a reviewer and `check` are shown them.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::Shop;

const PAY: &str = "intent: \"Pays.\"\nrequire net(\"*.pay.example\")\nexport task pay()\n    \
                   give http_post(\"https://api.pay.example/refunds\", {}).status\n";
const CALLER: &str = "[callers.desk]\ntools = ['pay']\n";
const NARROW: &str = "requests = ['POST api.pay.example/refunds']";
const WIDE: &str = "requests = ['POST api.pay.example/refunds', 'post Auth.pay.example/*']\n\
                    reads = ['POST auth.pay.example/token']";

fn write_rules(shop: &Shop, rules: &str) -> Result {
    shop.write("policy.toml", format!("{CALLER}[tools.pay]\n{rules}\n"))
}

/// It is approved with these rules, and `approved` is its baseline.
fn shop_with(rules: &str) -> Result<Shop> {
    let shop = Shop::new()?;
    shop.write("pay.syn", PAY)?;
    write_rules(&shop, rules)?;
    assert_eq!(shop.approve("")?.status, 0);
    assert_eq!(shop.run("compile .lampson/tools -o approved")?.status, 0);
    Ok(shop)
}

fn findings(shop: &Shop) -> Result<String> {
    let output = shop.run("check --format short --baseline approved")?;
    Ok(output.stdout.replace(".lampson/tools/", ""))
}

#[test]
fn more_requests_and_reads_than_the_baseline_has_fail_the_check() -> Result {
    let shop = shop_with(NARROW)?;
    write_rules(&shop, "requests = []")?;
    assert_eq!(findings(&shop)?, "");

    write_rules(&shop, WIDE)?;
    assert_snapshot!(findings(&shop)?, @"
    policy.toml:4:1: error[policy-widened]: pay may also send POST auth.pay.example/*
    policy.toml:5:1: error[policy-widened]: pay reads with POST auth.pay.example/token  <- taken to change nothing, so no person is asked
    ");
    shop.write("policy.toml", CALLER)?;
    assert_snapshot!(findings(&shop)?, @"policy.toml:1:1: error[policy-widened]: pay loses its `requests`  <- it may send any request to its hosts");
    Ok(())
}

#[test]
fn removing_a_tool_with_its_rules_is_no_widening() -> Result {
    let shop = shop_with(NARROW)?;
    fs::remove_file(shop.path("pay.syn"))?;
    shop.write("policy.toml", "[callers.desk]")?;
    assert!(!findings(&shop)?.contains("policy-widened"));
    Ok(())
}

#[test]
fn the_review_lists_the_patterns_and_what_widened() -> Result {
    let shop = shop_with(NARROW)?;
    write_rules(&shop, WIDE)?;
    let review = shop.run("tools review")?.stdout;
    let (_, rules) = review.split_once("rules for pay").ok_or("no rules")?;
    let (rules, _) = rules.split_once("\n\n").ok_or("no end")?;
    for line in
        ["POST api.pay.example/refunds", "auth.pay.example/token  <- taken to change nothing"]
    {
        assert!(rules.contains(line), "{review}");
    }
    assert!(review.contains("pay may also send POST auth.pay.example/*"), "{review}");
    Ok(())
}

#[test]
fn permissions_lists_the_patterns_only_where_there_are_some() -> Result {
    let shop = shop_with(WIDE)?;
    assert_snapshot!(shop.run("tools permissions --as desk")?.stdout, @"
    pay
      granted: net(*.pay.example)
      requests: POST api.pay.example/refunds, POST auth.pay.example/*
      reads: POST auth.pay.example/token
    ");
    for (rules, requests) in [("requests = []", Some(&json!([]))), ("", None)] {
        let output = shop_with(rules)?.run("tools permissions --as desk --json")?;
        let offer: Value = serde_json::from_str(&output.stdout)?;
        assert_eq!(offer.pointer("/tools/0/requests"), requests);
        assert_eq!(offer.pointer("/tools/0/reads"), None);
    }
    Ok(())
}

#[test]
fn a_pattern_that_can_match_nothing_is_a_slip() -> Result {
    assert_eq!(findings(&shop_with(WIDE)?)?, "");
    let slips =
        "requests = ['POST api.pay.exmaple/refunds']\nreads = ['POST auth.pay.example/token']";
    assert_snapshot!(findings(&shop_with(slips)?)?, @"
    policy.toml:4:1: note[policy-slip]: `POST api.pay.exmaple/refunds` in the `requests` of pay matches nothing, since the tool has no `net` grant for that host
    policy.toml:5:1: note[policy-slip]: `POST auth.pay.example/token` is in the `reads` of pay and not in its `requests`, so it is denied; list it in both
    ");
    Ok(())
}
