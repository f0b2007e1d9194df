//! The JSON routes.

use serde_json::{Value, json};

use super::Bakery;
use super::office::{Office, lea, max};

const WITH_API: &[&str] = &["--api-client", "helpdesk"];

#[test]
fn the_routes_take_only_a_token_for_the_console_that_was_issued_to_their_client() {
    let bakery = Bakery::new();
    let office = Office::open(&bakery.shop, WITH_API);
    for (claims, status) in [
        (json!({"sub": "tim"}), 200),
        (json!({"sub": "tim", "azp": null, "client_id": "helpdesk"}), 200),
        (json!({"sub": "tim", "azp": "agent"}), 401),
        (json!({"sub": "tim", "azp": null}), 401),
        (json!({"sub": "tim", "client_id": "agent"}), 401),
        (json!({"sub": "tim", "aud": "https://tools.shop.example/mcp"}), 401),
        (json!({"sub": "tim", "exp": 1}), 401),
    ] {
        assert_eq!(office.application(claims.clone()).get("/api/plans").status, status, "{claims}");
    }
    assert_eq!(office.sign_in(lea()).get("/api/plans").status, 401);
    assert_eq!(office.application(lea()).get("/").status, 303);
    let foreign = office.application(lea()).with("Origin", "https://other.example");
    assert_eq!(foreign.get("/api/plans").status, 403);

    let without = Office::open(&bakery.shop, &[]);
    assert_eq!(without.application(lea()).get("/api/plans").status, 404);
}

#[test]
fn the_routes_commit_reject_and_undo_under_the_same_rules() {
    let bakery = Bakery::new();
    let note = bakery.call("note", "support", "c-ana", "a");
    let own = bakery.call("pay", "support", "max", "a");
    let of_till = bakery.call("pay", "till", "c-ana", "a");
    let office = Office::open(&bakery.shop, WITH_API);
    let max = office.application(max());
    let post = |id: &str, verb: &str| max.send("POST", &format!("/api/plans/{id}/{verb}"), "");

    assert_eq!(max.get(&format!("/api/plans/{note}")).json()["can"], json!(["commit", "reject"]));
    assert_eq!(max.get(&format!("/api/plans/{note}/commit")).status, 405);
    assert_eq!([post(&own, "commit").status, post(&of_till, "commit").status], [403, 404]);
    assert_eq!(post(&note, "commit").json()["state"], "committed");
    assert_eq!(post(&note, "reject").json()["error"], "max has already committed this plan");
    assert_eq!(post(&note, "undo").json()["state"], "undone");

    let lea = office.application(lea());
    let reject = |body: &str| lea.send("POST", &format!("/api/plans/{own}/reject"), body);
    assert_eq!(reject(r#"{"raeson": "no"}"#).status, 400);
    assert_eq!(reject(&json!({"reason": "x".repeat(2001)}).to_string()).status, 409);
    assert_eq!(reject(r#"{"reason": "Too much."}"#).json()["reason"], "Too much.");
}

#[test]
fn a_list_is_filtered_and_comes_in_pages() {
    let bakery = Bakery::new();
    bakery.shop.0.write(".lampson/tools/data/old", "").unwrap();
    let ids =
        Vec::from_iter((0..22).map(|n| bakery.call("note", "support", "c-ana", &format!("n{n}"))));
    bakery.shop.tools(&["reject", &ids[0]]);
    bakery.shop.0.write(".lampson/tools/data/n1", "taken").unwrap();
    let office = Office::open(&bakery.shop, WITH_API);
    let lea = office.application(lea());
    let list = |query: &str| -> (Vec<String>, Value) {
        let mut page = lea.get(&format!("/api/plans?{query}")).json();
        let plans = page["plans"].as_array().unwrap();
        let ids = plans.iter().map(|plan| plan["id"].as_str().unwrap().to_owned()).collect();
        (ids, page["next"].take())
    };

    let (first, next) = list("from=c-ana&tool=note");
    assert_eq!(first, ids[1..21]);
    assert_eq!(list(&format!("after={}", next.as_str().unwrap())), (ids[21..].into(), Value::Null));
    assert_eq!(list("state=decided").0, ids[..1]);
    assert_eq!(list("state=pending").0, ids[2..21]);
    assert!(list("tool=pay").0.is_empty());
    assert_eq!(lea.get("/api/plans?state=lost").status, 400);
}
