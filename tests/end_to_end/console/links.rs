//! `tools serve --console-url`

use serde_json::json;

use super::Bakery;
use crate::mcp::client::{Client, MODERN, output};
use crate::mcp_http::client::{self, Request};
use crate::shop::assert_fails;
use crate::signed_calls::server::Server;

const LINKED: [&str; 4] = ["--as", "support", "--console-url", "https://shop.example/console/"];

#[test]
fn each_server_links_a_pending_call_to_its_page() {
    let bakery = Bakery::new();
    let shop = &bakery.shop;
    let arguments = json!({"text": "a"});
    let on_stdio = |flags: &[&str]| {
        output(&Client::connect(shop, MODERN, flags).call("note", arguments.clone())).to_owned()
    };
    let unlinked = on_stdio(&LINKED[..2]);
    assert!(!unlinked.contains("https://"));
    let id = unlinked.split("plan ").nth(1).unwrap().split(' ').next().unwrap();

    let mcp = client::start(shop, &[&LINKED[..], &["--no-auth"]].concat());
    let signed = json!({"call_id": "1", "name": "note", "args": arguments, "ctx": {}});
    for answer in [
        on_stdio(&LINKED),
        Request::call("note", arguments.clone()).to(&mcp).output().to_owned(),
        Server::start(shop, &LINKED).post(&signed.to_string()).1,
    ] {
        assert!(answer.contains(&format!(" https://shop.example/console/plans/{id}")), "{answer}");
    }
    let unattended = on_stdio(&["--as", "till", LINKED[2], LINKED[3]]);
    assert!(unattended.contains("done") && !unattended.contains("https://"));
}

#[test]
fn a_console_url_that_is_not_whole_is_refused() {
    let bakery = Bakery::new();
    let command =
        "serve --mcp-http 127.0.0.1:0 --url http://a.example --no-auth --console-url a.example";
    assert_fails(bakery.shop.tools(&Vec::from_iter(command.split(' '))), 2, "not a console's URL");
}
