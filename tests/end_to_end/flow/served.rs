//! What an agent is offered and told, where a way out can be held.

use serde_json::{Value, json};

use super::{GET, MARK, Office, READ_FILE, Tool, call};
use crate::mcp::client::{Client, LEGACY, output};

fn ctx_in(thread: &str) -> Value {
    json!({"from": {"id": "ana"}, "thread": thread})
}

fn agent_in(office: &Office, thread: &str) -> Client {
    Client::connect(&office.shop, LEGACY, &["--as", "agent", "--ctx", &ctx_in(thread).to_string()])
}

#[test]
fn a_result_that_plan_status_gives_counts_as_read_in_that_thread() {
    let office = Office::with(&[READ_FILE, GET]);
    call(&office.shop, &ctx_in("t-1"), "orders", &json!({}));
    let plan = call(&office.shop, &ctx_in("t-1"), "visit", &json!({"data": MARK}))["plan"].take();

    let mut agent = agent_in(&office, "t-2");
    let mut visit_after_status = || {
        let status = output(&agent.call("plan_status", json!({"id": plan}))).to_owned();
        let visit = agent.call("visit", json!({"data": "a"}));
        (status, output(&visit).contains("waits for a person"))
    };
    assert!(matches!(visit_after_status(), (status, false) if status.contains("pending")));
    assert_eq!(office.commit(plan.as_str().unwrap()).status, 0);
    assert!(matches!(visit_after_status(), (status, true) if status.contains(r#""output":200"#)));
}

#[test]
fn a_tool_that_can_be_held_brings_plan_status_and_promises_no_structured_result() {
    const TO_OUTSIDE: Tool = (
        "ping",
        "require net(\"OUT\")\ntype Pong\n    status: integer\n-- @gives Pong",
        r#"give Pong(http_get("http://OUT/" + data).status)"#,
    );
    const TO_TRUSTED: Tool = (
        "ping",
        "require net(\"CARRIER\")\ntype Pong\n    status: integer\n-- @gives Pong",
        r#"give Pong(http_get("http://CARRIER/" + data).status)"#,
    );
    for (tool, can_wait) in [(TO_OUTSIDE, true), (TO_TRUSTED, false)] {
        let office = Office::with(&[tool]);
        let mut agent = agent_in(&office, "t-1");
        assert_eq!(agent.names().contains(&json!("plan_status")), can_wait);
        assert_eq!(agent.tools()[0]["outputSchema"].is_null(), can_wait);
    }
}
