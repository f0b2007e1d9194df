//! What an application and an agent learn of their plans.

use serde_json::{Value, json};

use super::bakery;
use super::fixtures::{AGENT, approve_policy, ctx_of, payer};
use super::service::Service;
use crate::mcp::client::{Client, LEGACY, error, output};
use crate::shop::Shop;
use crate::signed_calls::server::Server;

fn agent_of(shop: &Shop, user: &str) -> Client {
    Client::connect(shop, LEGACY, &["--as", "agent", "--ctx", &ctx_of(user).to_string()])
}

fn propose(client: &mut Client, order: &str) -> String {
    let response = client.call("tool", json!({"order": order}));
    response["result"]["_meta"]["synsema/plan"]["id"].as_str().unwrap().to_owned()
}

fn ask_status(client: &mut Client, plan: &str) -> Value {
    client.call("plan_status", json!({"id": plan}))
}

#[test]
fn a_signed_answer_names_its_plan_and_the_state_of_it() {
    for (mode, state) in [("ask", "pending"), ("yolo", "applied")] {
        let shop = bakery();
        approve_policy(&shop, &format!("{AGENT}mode = \"{mode}\"\n"));
        let server = Server::start(&shop, &["--as", "agent"]);
        let (_, body) = server.post(r#"{"call_id": "a", "name": "tool"}"#);
        let answer: Value = serde_json::from_str(&body).unwrap();
        let listing = shop.report("plans", 0);
        assert_eq!(answer["plan"], json!({"id": listing["plans"][0]["id"], "state": state}));
    }
}

#[test]
fn an_agent_learns_how_the_plans_of_its_own_user_ended() {
    let shop = payer(&Service::start());
    approve_policy(&shop, AGENT);
    let mut ana = agent_of(&shop, "c-ana");
    let committed = propose(&mut ana, "a");
    let rejected = propose(&mut ana, "b");
    let pending = json!({"id": committed, "state": "pending"});
    assert_eq!(output(&ask_status(&mut ana, &committed)), pending.to_string());

    shop.assert_does("commit", &committed);
    let response = ask_status(&mut ana, &committed);
    // The tool read a reply, so its result is wrapped.
    for words in [r#""state":"committed""#, r#""output":"paid""#, "<untrusted-data-"] {
        assert!(output(&response).contains(words), "{response}");
    }

    shop.report(&format!("reject {rejected} --reason duplicate"), 0);
    let declined = json!({"id": rejected, "state": "rejected", "reason": "duplicate"});
    assert_eq!(output(&ask_status(&mut ana, &rejected)), declined.to_string());

    let response = ask_status(&mut agent_of(&shop, "c-eva"), &committed);
    assert_eq!(error(&response), format!("you have no plan `{committed}`"));
}

#[test]
fn plan_status_is_offered_only_to_a_caller_whose_calls_can_wait() {
    let shop = payer(&Service::start());
    for (rule, is_offered) in [("", true), ("unattended = [\"tool\"]\n", false)] {
        approve_policy(&shop, &format!("{AGENT}{rule}"));
        let names = agent_of(&shop, "c-ana").names();
        assert_eq!(names.contains(&json!("plan_status")), is_offered, "{names:?}");
    }
}
