//! Streamable HTTP: versions, origins, limits, cancelling and shutdown.
#![expect(clippy::disallowed_methods, reason = "a test waits for the server")]

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::client::{self, Request, Response};
use super::{Site, shop, user_of};
use crate::mcp::client::LEGACY;
use crate::plans::service::Service;
use crate::shop::Shop;

#[test]
fn a_client_of_an_earlier_version_is_served_with_no_session() {
    let site = Site::start(&[]);
    let token = site.issuer.token("c-ana");
    let send = |message: Value| {
        let request = Request::legacy(&message).with("MCP-Protocol-Version", LEGACY);
        request.bearing(&token).to(&site.server)
    };
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client});
    let greeting =
        send(json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}));
    assert_eq!(greeting.body["result"]["instructions"], "Be brief.");
    assert_eq!(greeting.header("mcp-session-id"), None);
    assert_eq!(send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).status, 202);

    let call = json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "whoami", "arguments": null}});
    assert_eq!(user_of(&send(call)), json!({"id": "c-ana"}));
    assert_eq!(Request::bare("GET /mcp").bearing(&token).to(&site.server).status, 405);
}

#[test]
fn only_the_own_origin_and_the_allowed_ones_may_send() {
    let site = Site::start(&["--allow-origin", "https://chat.shop.example"]);
    let call = Request::call("whoami", json!({})).bearing(&site.issuer.token("c-ana"));
    let from = |origin| call.clone().with("Origin", origin).to(&site.server);
    for foreign in [
        "https://other.example",
        "https://chat.shop.example:8443",
        "http://chat.shop.example",
        "null",
    ] {
        assert_eq!(from(foreign).status, 403, "{foreign}");
    }
    assert_eq!(site.calls_started(), 0);

    for allowed in ["https://chat.shop.example", "https://tools.shop.example"] {
        let response = from(allowed);
        assert_eq!(
            (response.status, response.header("access-control-allow-origin")),
            (200, Some(allowed))
        );
    }
    let preflight = Request::bare("OPTIONS /mcp")
        .with("Origin", "https://chat.shop.example")
        .with("Access-Control-Request-Headers", "authorization");
    assert_eq!(
        preflight.to(&site.server).header("access-control-allow-headers"),
        Some("authorization")
    );
}

#[test]
fn with_no_authentication_the_flags_name_the_user_and_a_foreign_host_is_refused() {
    let shop = shop();
    let server =
        client::start(&shop, &["--no-auth", "--as", "staff", "--ctx", r#"{"from": {"id": "me"}}"#]);
    let at =
        |host| Request::call("whoami", json!({})).without("Host").with("Host", host).to(&server);
    assert_eq!(user_of(&at("localhost:8700")), json!({"id": "me"}));
    assert_eq!(at("rebound.example:8700").status, 403);
}

#[test]
fn numbers_keep_their_digits_and_a_body_has_limits() {
    let shop = Shop::with("", "n", &["give text(n)"]);
    let server = client::start(&shop, &["--no-auth"]);
    let mut call = Request::call("tool", json!({"n": "N"}));
    call.body = call.body.replace(r#""N""#, "123456789012345678901234567890");
    assert_eq!(call.to(&server).output(), "123456789012345678901234567890");

    let claiming = |length: usize| {
        call.clone()
            .holding("")
            .text()
            .replace("Content-Length: 0", &format!("Content-Length: {length}"))
    };
    assert_eq!(Response::read(server.send(&claiming(2 << 20))).status, 413);
    for (body, status) in [("{", 400..500), (&*format!("[{}0]", "0,".repeat(300_000)), 413..414)] {
        let response = call.clone().holding(body).to(&server);
        assert!(status.contains(&response.status), "{response:?}");
    }
}

/// Its tool waits for the service, and then writes a file.
fn waiting_shop(service: &Service) -> Shop {
    service.hold("GET");
    let wait = format!(r#"http_get("{}/wait")"#, service.url);
    let header = "require net(\"127.0.0.1\")\nrequire file.write(\"data/*\")";
    Shop::with(header, "", &[&wait, r#"write_file("data/done", "yes")"#, "give 1"])
}

#[test]
fn a_dropped_stream_cancels_its_call() {
    let service = Service::start();
    let shop = waiting_shop(&service);
    let server = client::start(&shop, &["--no-auth"]);
    let stream = server.send(&Request::call("tool", json!({})).text());
    service.wait_for("GET", 1);
    drop(stream);

    let outcome = (0..900).find_map(|_| {
        thread::sleep(Duration::from_millis(50));
        shop.log().into_iter().find(|entry| entry["event"] == "outcome")
    });
    let error = outcome.unwrap()["error"].take();
    assert!(error.as_str().unwrap().contains("cancelled"), "{error}");
    assert_eq!(shop.data("done"), None);
}

#[test]
fn neither_a_notification_nor_sigterm_cancels_a_call() {
    let service = Service::start();
    let shop = waiting_shop(&service);
    let mut server = client::start(&shop, &["--no-auth"]);
    let stream = server.send(&Request::call("tool", json!({})).text());
    service.wait_for("GET", 1);

    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    assert_eq!(Request::legacy(&cancel).to(&server).status, 202);
    server.terminate();
    service.release();
    assert!(Response::read(stream).output().contains("\n1\n"));
    assert_eq!((server.exit_status(), shop.data("done").as_deref()), (0, Some("yes")));
}
