//! Calls that are cancelled, or whose server is told to stop.

use serde_json::{Value, json};

use super::fixtures::checkout;
use super::service::Service;
use crate::mcp::client::{Client, LEGACY, output};
use crate::shop::Shop;

/// Starts a checkout of the order `a`, and gives its id once the service is holding `request`.
fn start_held_call(client: &mut Client, service: &Service, request: &str) -> u64 {
    service.hold(request);
    let id = client.ask("tools/call", json!({"name": "tool", "arguments": {"order": "a"}}));
    service.wait_for(request, 1);
    id
}

fn cancel(client: &mut Client, id: u64) {
    let notice =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
    client.write(&notice.to_string());
    // Messages are read in order, so the notice has been read when this is answered.
    client.request("ping", json!({}));
}

/// The checkout of another order, which gets its turn only when that of `a` has ended.
fn check_out_next(client: &mut Client) {
    assert!(output(&client.call("tool", json!({"order": "b"}))).contains("shipped"));
}

fn outcomes(shop: &Shop) -> Vec<Value> {
    shop.log().into_iter().filter(|entry| entry["event"] == "outcome").collect()
}

#[test]
fn a_call_that_is_cancelled_before_its_first_step_changes_nothing() {
    let service = Service::start();
    let shop = checkout(&service);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    let id = start_held_call(&mut client, &service, "GET /stock/a");
    cancel(&mut client, id);
    check_out_next(&mut client);
    service.release();
    assert_eq!(client.hang_up(), 0);

    assert_eq!(service.count("POST /pay/a"), 0);
    assert_eq!(shop.data("begun-a"), None);
    let outcomes = outcomes(&shop);
    let is_cancelled = |outcome: &Value| outcome["error"].to_string().contains("cancelled");
    assert!(outcomes.iter().any(is_cancelled), "{outcomes:?}");
}

#[test]
fn a_call_that_is_cancelled_after_its_first_step_runs_to_its_end() {
    let service = Service::start();
    let shop = checkout(&service);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    let id = start_held_call(&mut client, &service, "POST /pay/a");
    cancel(&mut client, id);
    service.release();
    check_out_next(&mut client);
    assert_eq!(client.hang_up(), 0);

    assert_eq!(service.count("POST /ship/a"), 1);
    assert_eq!(shop.data("ended-a").unwrap(), "yes");
    let statuses = Vec::from_iter(outcomes(&shop).iter().map(|outcome| outcome["status"].clone()));
    assert_eq!(statuses, ["done", "done"]);
}

#[test]
fn sigterm_lets_the_server_on_standard_input_finish_its_open_call() {
    let service = Service::start();
    let shop = checkout(&service);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    let id = start_held_call(&mut client, &service, "GET /stock/a");
    client.terminate();
    service.release();
    assert!(output(&client.answer(id)).contains("shipped"));
    assert_eq!(client.exit_status(), 0);
    assert_eq!(service.count("POST"), 2);
}
