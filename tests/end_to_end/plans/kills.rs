//! Commits that are killed.
#![expect(clippy::disallowed_methods, reason = "a pause varies the point at which a kill lands")]

use std::thread;
use std::time::Duration;

use proptest::option;
use serde_json::{Value, json};

use super::fixtures::{checkout, samples, start};
use super::service::Service;
use crate::shop::Shop;

/// The requests of a checkout in order, each with the number of steps begun when it arrives.
const REQUESTS: [(&str, usize); 4] =
    [("GET /stock", 0), ("POST /pay", 1), ("GET /address", 1), ("POST /ship", 2)];

/// Kills a commit while `request` waits for its answer, or else a pause after it is answered.
fn kill_commit(shop: &Shop, service: &Service, plan: &str, request: &str, pause: Option<u64>) {
    let earlier = service.count(request);
    service.hold(request);
    let mut commit = start(shop, &format!("commit {plan} --yes"));
    service.wait_for(request, earlier + 1);
    if let Some(microseconds) = pause {
        service.release();
        thread::sleep(Duration::from_micros(microseconds));
    }
    commit.kill().unwrap();
    commit.wait().unwrap();
    service.release();
}

/// How often the order was paid, and how often it was shipped.
fn steps_taken(service: &Service, order: &str) -> [usize; 2] {
    ["pay", "ship"].map(|step| service.count(&format!("POST /{step}/{order}")))
}

#[track_caller]
fn assert_tells_the_truth(shop: &Shop, service: &Service, plan: &Value) {
    let order = plan["arguments"]["order"].as_str().unwrap();
    let id = plan["id"].as_str().unwrap();
    let taken = steps_taken(service, order);
    let begun = plan["steps"].as_array().unwrap().len();
    let written = ["begun", "ended"].map(|name| shop.data(&format!("{name}-{order}")).is_some());

    if plan["state"] == "pending" {
        assert_eq!((taken, begun, written), ([0, 0], 0, [false, false]), "{plan}");
        shop.assert_does("commit", id);
        assert_eq!(steps_taken(service, order), [1, 1], "{plan}");
        return;
    }
    if plan["state"] == "committed" {
        assert_eq!((taken, begun, written), ([1, 1], 2, [true, true]), "{plan}");
        assert_eq!(plan["result"]["output"], "shipped");
    } else {
        assert_eq!(plan["state"], "failed", "{plan}");
        assert!(plan["result"]["error"].as_str().unwrap().contains("killed"), "{plan}");
        // A step is noted before it is taken, so the last that was begun may not have arrived.
        let possible: &[[usize; 2]] = match begun {
            0 => &[[0, 0]],
            1 => &[[0, 0], [1, 0]],
            _ => &[[1, 0], [1, 1]],
        };
        assert!(possible.contains(&taken), "{taken:?}: {plan}");
        assert!(begun == 0 || written[0], "{plan}");
    }
    assert_eq!(shop.decide("commit", id).status, 4, "{plan}");
    assert_eq!(steps_taken(service, order), taken, "{plan}");
}

#[test]
fn after_a_hundred_kills_no_step_was_taken_twice_and_each_state_is_true() {
    let service = Service::start();
    let shop = checkout(&service);
    let kills = samples(&(0..REQUESTS.len(), option::weighted(0.7, 0..15_000_u64)), 100);
    let mut ids = Vec::new();
    for (number, &(position, pause)) in kills.iter().enumerate() {
        let order = format!("{number:03}");
        let id =
            shop.plan_of(&format!("call tool --preview --args {}", json!({"order": order})), 5);
        kill_commit(&shop, &service, &id, &format!("{}/{order}", REQUESTS[position].0), pause);
        ids.push(id);
    }
    // The next call finishes any writes that the last kill cut short.
    shop.report(r#"call tool --args {"order":"last"}"#, 0);

    let listing = shop.report("plans", 0);
    let plans = listing["plans"].as_array().unwrap();
    for (id, (position, pause)) in ids.iter().zip(kills) {
        let plan = plans.iter().find(|plan| plan["id"] == *id).unwrap();
        if pause.is_none() {
            let begun = REQUESTS[position].1;
            assert_eq!(plan["state"], if begun == 0 { "pending" } else { "failed" }, "{plan}");
            assert_eq!(plan["steps"].as_array().unwrap().len(), begun, "{plan}");
        }
        assert_tells_the_truth(&shop, &service, plan);
    }
    assert_eq!(shop.tools(&["audit", "--verify"]).status, 0);
}
