//! Signed calls to the toolbox of a store that version 0.1.0 wrote.

use serde_json::{Value, json};

use super::{Server, assert_error};
use crate::stored_store::sample;

#[test]
fn a_stored_call_id_is_still_used_up() {
    let shop = sample();
    let server = Server::start(&shop, &[]);
    let call = |id: &str| {
        let body = json!({"call_id": id, "name": "card", "ctx": {"from": {"id": "c-ana"}}});
        server.post(&body.to_string())
    };
    assert_error(call("c-0001"), 409, "used already");

    let (status, body) = call("c-0002");
    assert_eq!(status, 200);
    let answer: Value = serde_json::from_str(&body).unwrap();
    assert_eq!(answer, json!({"output": {"name": "Ana", "card": "***"}}));
}
