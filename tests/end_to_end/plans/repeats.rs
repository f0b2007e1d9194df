//! One request never waits as two plans.

use super::fixtures::{payer, shop_calling};
use super::service::Service;

#[test]
fn a_repeat_gets_the_same_plan_and_another_request_gets_its_own() {
    let shop = payer(&Service::start());
    let plan = shop.pending_plan();
    assert_eq!(shop.pending_plan(), plan);
    for flag in
        [r#"--args {"order":"b"}"#, r#"--ctx {"from":{"id":"c-eva"}}"#, r#"--ctx {"thread":"t-2"}"#]
    {
        assert_ne!(shop.plan_of(&format!("call tool --preview {flag}"), 5), plan, "{flag}");
    }
    assert_eq!(shop.states(), ["pending"; 4]);
}

#[test]
fn a_repeat_that_differs_only_by_a_random_key_replaces_the_older_plan() {
    let service = Service::start();
    let body = [r#"give http_post(api + "/pay", {"key": token()}).status"#];
    let shop = shop_calling(&service, "require random", "", &body);
    let older = shop.pending_plan();
    let newer = shop.pending_plan();
    assert_eq!(shop.states(), ["stale", "pending"]);
    shop.assert_refuses("commit", &older, "stale");
    shop.assert_does("commit", &newer);
    assert_eq!(service.count("POST"), 1);
}
