//! `--ops` and `--log-format json`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{answer, pay_as, paying_folder};
use crate::plans::service::Service;
use crate::shop::Shop;
use crate::signed_calls::server::{SECRET, Server, signed};

/// A status and a body.
pub(crate) fn get(address: &str, path: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: probe\r\nConnection: close\r\n\r\n").unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}

#[test]
fn a_server_is_alive_throughout_and_ready_only_while_it_is_approved() {
    let shop = Shop::with("", "", &["give 1"]);
    let mut server = Server::start(&shop, &["--ops", "127.0.0.1:0"]);
    let ops = server.next_address("answering probes on ");
    let statuses = || ["/healthz", "/readyz", "/other"].map(|path| get(&ops, path).0);
    assert_eq!(statuses(), [200, 200, 404]);
    assert_eq!(shop.tools(&["revoke"]).status, 0);
    assert_eq!(statuses(), [200, 503, 404]);
    shop.approve();
    assert_eq!(statuses(), [200, 200, 404]);
}

#[test]
fn metrics_count_calls_under_names_that_no_client_chooses() {
    let service = Service::start();
    let shop = Shop::approved(paying_folder(&service));
    let mut server = Server::start(&shop, &["--ops", "127.0.0.1:0"]);
    let ops = server.next_address("answering probes on ");
    answer(&server, &pay_as("c-ana", "1"));
    answer(&server, &pay_as("till-1", "2"));
    answer(&server, &pay_as("stranger", "3"));
    answer(&server, &pay_as("c-ana", "4").replace(r#""pay""#, r#""made_up""#));

    let (_, metrics) = get(&ops, "/metrics");
    for line in [
        r#"synsema_calls_total{caller="support",status="pending",tool="pay"} 1"#,
        r#"synsema_calls_total{caller="till",status="done",tool="pay"} 1"#,
        r#"synsema_calls_total{caller="",status="refused",tool=""} 1"#,
        r#"synsema_calls_total{caller="support",status="refused",tool=""} 1"#,
        r#"synsema_call_duration_seconds_count{tool="pay"} 2"#,
        r#"synsema_call_wait_seconds_count{tool="pay"} 2"#,
        "synsema_pending_plans 1",
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in\n{metrics}");
    }
    assert!(!["c-ana", "stranger", "made_up", "note-of"].iter().any(|text| metrics.contains(text)));
}

#[test]
fn a_denial_is_counted() {
    let shop = Shop::with(r#"require file.read("data/*")"#, "path", &["give file_exists(path)"]);
    let mut server = Server::start(&shop, &["--ops", "127.0.0.1:0"]);
    let ops = server.next_address("answering probes on ");
    for (id, path) in [("1", "data/a"), ("2", "other/a")] {
        answer(
            &server,
            &json!({"call_id": id, "name": "tool", "args": {"path": path}}).to_string(),
        );
    }
    let (_, metrics) = get(&ops, "/metrics");
    let line = metrics.lines().find(|line| line.starts_with("synsema_denials_total{"));
    assert!(line.unwrap().ends_with(r#"tool="tool"} 1"#), "{metrics}");
}

#[test]
fn each_request_has_one_line_with_its_audit_number_and_nothing_that_it_sent() {
    const TRACEPARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let service = Service::start();
    let shop = Shop::approved(paying_folder(&service));
    let mut server = Server::start(&shop, &["--log-format", "json"]);
    let mut line_for = |call_id, secret, traceparent| {
        let request = signed(&pay_as("till-1", call_id), secret, 0);
        server.ask(&request.replace("Host:", &format!("traceparent: {traceparent}\r\nHost:")));
        let mut line: Value = serde_json::from_str(&server.next_message()).unwrap();
        line.as_object_mut().unwrap().retain(|key, _| key != "time" && !key.ends_with("_ms"));
        line
    };

    let done = line_for("1", SECRET, TRACEPARENT);
    let call = shop.log().into_iter().find(|entry| entry["event"] == "call").unwrap();
    assert_eq!(
        done,
        json!({
            "message": "request", "http_status": 200, "tool": "pay", "caller": "till",
            "status": "done", "audit": call["seq"], "traceparent": TRACEPARENT,
        })
    );
    assert_eq!(
        line_for("2", "wrong", "a password"),
        json!({"message": "request", "http_status": 401})
    );
}
