//! Who waits for whom.

use std::process::Child;

use serde_json::{Value, json};

use super::fixtures::{approve_policy, ctx_of, result_of, shop_calling, start};
use super::service::Service;
use crate::mcp::client::{Client, LEGACY};
use crate::shop::Shop;
use crate::signed_calls::server::{SECRET, Server, reply, signed};

const TILL: &str = "[callers.till]\ntools = [\"tool\"]\nunattended = [\"tool\"]\n";

/// Its tool refunds up to 5,000 for each customer. Only taking turns makes that check sound.
fn refunder(service: &Service) -> Shop {
    let body = [
        r#"let url be api + "/refunds/" + customer"#,
        "let total be cents",
        "each refund in http_get(url).json",
        "    set total to total + refund.cents",
        "when total > 5000",
        r#"    give "declined""#,
        r#"http_post(url, {"cents": cents})"#,
        r#"give "refunded""#,
    ];
    shop_calling(service, "", "customer, cents", &body)
}

fn refund(customer: &str, cents: u32) -> Value {
    json!({"customer": customer, "cents": cents})
}

fn signed_refund(call_id: usize, customer: &str) -> String {
    let call = json!({
        "call_id": call_id.to_string(),
        "name": "tool",
        "args": refund(customer, 100),
        "ctx": ctx_of(customer),
    });
    signed(&call.to_string(), SECRET, 0)
}

fn start_at_till(shop: &Shop, user: &str, arguments: &Value) -> Child {
    start(shop, &format!("call tool --as till --args {arguments} --ctx {}", ctx_of(user)))
}

#[test]
fn two_hundred_refunds_by_the_command_line_and_both_servers_never_pass_the_total() {
    let service = Service::start();
    let shop = refunder(&service);
    let arguments = refund("c-ana", 100);
    let ctx = ctx_of("c-ana").to_string();
    let server = Server::start(&shop, &[]);
    let mut client = Client::connect(&shop, LEGACY, &["--ctx", &ctx]);

    // No call can end until all have been made.
    service.hold("GET");
    let command = format!("call tool --args {arguments} --ctx {ctx}");
    let commands = Vec::from_iter((0..60).map(|_| start(&shop, &command)));
    let posts = Vec::from_iter((0..70).map(|id| server.send(&signed_refund(id, "c-ana"))));
    let call = json!({"name": "tool", "arguments": arguments});
    let requests = Vec::from_iter((0..70).map(|_| client.ask("tools/call", call.clone())));
    service.wait_for("GET", 1);
    service.release();

    let mut answers = Vec::from_iter(commands.into_iter().map(result_of));
    answers.extend(posts.into_iter().map(|post| reply(post).1));
    answers.extend(requests.into_iter().map(|id| client.answer(id).to_string()));
    // A server may refuse a call that has waited too long. The commands alone reach the total.
    assert_eq!(service.count("POST"), 50);
    assert_eq!(answers.iter().filter(|answer| answer.contains("refunded")).count(), 50);
}

#[test]
fn thirty_two_customers_are_served_side_by_side() {
    let service = Service::start();
    let shop = refunder(&service);
    let server = Server::start(&shop, &[]);
    service.hold("POST");
    let posts =
        Vec::from_iter((0..32).map(|id| server.send(&signed_refund(id, &format!("c-{id}")))));
    service.wait_for("POST", 32);
    service.release();
    for post in posts {
        assert_eq!(reply(post), (200, json!({"output": "refunded"}).to_string()));
    }
}

#[test]
fn calls_of_different_users_take_turns_if_the_policy_says_so() {
    for turns in ["args.customer", "all"] {
        let service = Service::start();
        let shop = refunder(&service);
        approve_policy(&shop, &format!("{TILL}[tools.tool]\nturns = \"{turns}\"\n"));
        service.hold("GET");
        let calls = ["a", "b", "c", "d", "e", "f"]
            .map(|clerk| start_at_till(&shop, clerk, &refund("c-ana", 3000)));
        service.wait_for("GET", 1);
        service.release();
        let results = calls.map(result_of);
        assert_eq!(service.count("POST"), 1, "{turns}: {results:?}");
    }
}

#[test]
fn calls_of_one_user_run_together_if_the_policy_says_so() {
    for (turns, customers) in [("args.customer", ["c-ana", "c-eva"]), ("none", ["c-ana", "c-ana"])]
    {
        let service = Service::start();
        let shop = refunder(&service);
        approve_policy(&shop, &format!("{TILL}[tools.tool]\nturns = \"{turns}\"\n"));
        service.hold("POST");
        let calls = customers.map(|customer| start_at_till(&shop, "clerk", &refund(customer, 100)));
        service.wait_for("POST", 2);
        service.release();
        assert_eq!(calls.map(result_of), ["refunded", "refunded"]);
    }
}

#[test]
fn a_reader_sees_writes_together_and_runs_again_only_if_they_touch_what_it_read() {
    const WRITER: &str = r#"intent: "Writes a pair."
require file.write("data/*")
export task writer(pair)
    write_file("data/" + pair + "-first", "new")
    write_file("data/" + pair + "-second", "new")
    give "written"
"#;
    let body = [
        r#"let one be read_file("data/menu-first")"#,
        r#"http_get(api + "/pause")"#,
        r#"give one + " " + read_file("data/menu-second")"#,
    ];
    for (pair, seen, runs) in [("menu", "new new", 2), ("other", "old old", 1)] {
        let service = Service::start();
        let shop = shop_calling(&service, r#"require file.read("data/*")"#, "", &body);
        shop.0.write(".lampson/tools/writer.syn", WRITER).unwrap();
        shop.put("menu-first", "old");
        shop.put("menu-second", "old");
        shop.approve();

        service.hold("GET");
        let reader = start(&shop, "call tool");
        service.wait_for("GET", 1);
        shop.report(&format!("call writer --args {}", json!({"pair": pair})), 0);
        service.release();
        assert_eq!(result_of(reader), seen);
        assert_eq!(service.count("GET"), runs);
    }
}
