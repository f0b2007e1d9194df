//! Running in production: notices, probes, logs, secrets as files, pruning, and a store that moves.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these tests watch a server"
)]

mod moving;
mod notices;
pub(crate) mod probes;
mod pruning;
mod secrets;

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use synsema_test_support::Folder;

use crate::plans::service::Service;
use crate::shop::{Shop, parsed};
use crate::signed_calls::server::Server;

pub(crate) const POLICY: &str = "
[callers.support]
users = ['c-*']
tools = ['pay']
mask = ['card']

[callers.till]
users = ['till-*']
tools = ['pay']
unattended = ['pay']
";

/// A toolbox that is not approved yet. Its tool reads what the service was paid, and then pays one more.
pub(crate) fn paying_folder(service: &Service) -> Folder {
    let source = format!(
        r#"intent: "Pays."
require net("127.0.0.1")
export task pay(note = "")
    print("paying for", note)
    let before be length(http_get("{0}/paid").json)
    http_post("{0}/paid", text(before))
    give {{"before": before, "card": "4111-2222"}}
"#,
        service.url
    );
    Folder::holding(&[(".lampson/tools/pay.syn", &source), (".lampson/tools/policy.toml", POLICY)])
        .unwrap()
}

/// The body of a signed call of `pay`.
pub(crate) fn pay_as(user: &str, call_id: &str) -> String {
    let ctx = json!({"from": {"id": user}, "thread": "t-1"});
    json!({"call_id": call_id, "name": "pay", "args": {"note": format!("note-of-{call_id}")}, "ctx": ctx}).to_string()
}

#[track_caller]
pub(crate) fn answer(server: &Server, body: &str) -> Value {
    let (status, answer) = server.post(body);
    assert_eq!(status, 200, "{answer}");
    serde_json::from_str(&answer).unwrap()
}

/// Gives the id of the plan that a call of `pay` leaves.
#[track_caller]
pub(crate) fn plan_from_the_command_line(shop: &Shop, note: &str) -> String {
    let arguments = json!({"note": note}).to_string();
    let ctx = r#"{"from": {"id": "c-ana"}, "thread": "t-1"}"#;
    let output = shop
        .tools(&["call", "pay", "--as", "support", "--json", "--args", &arguments, "--ctx", ctx]);
    parsed(&output)["plan"].as_str().unwrap_or_else(|| panic!("{output:?}")).to_owned()
}

/// Only a hang should use up the attempts.
#[track_caller]
pub(crate) fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    for _ in 0..1800 {
        if let Some(found) = attempt() {
            return found;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("it never happened");
}
