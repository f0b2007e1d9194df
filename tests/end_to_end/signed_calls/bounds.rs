//! Clients that are slow, large or many, and the end of a server.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use super::server::{SECRET, Server, reply, signed};
use super::{assert_error, call, calls_logged, echo, output};
use crate::shop::Shop;

const HEAD: &str = "POST / HTTP/1.1\r\nHost: inner\r\n";

/// A host that keeps each call of a tool in flight until the test lets it go.
struct Oven(TcpListener);

impl Oven {
    fn with_shop() -> (Self, Shop) {
        Self::with_shop_that_also("")
    }

    fn with_shop_that_also(requires: &str) -> (Self, Shop) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = listener.local_addr().unwrap();
        let body = format!(r#"give http_get("http://{host}/", {{"timeout": 60}})["body"]"#);
        (Self(listener), Shop::with(&format!("require net(\"{host}\")\n{requires}"), "", &[&body]))
    }

    fn hold_next(&self) -> TcpStream {
        let (stream, _) = self.0.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream
    }

    fn release(mut held: TcpStream) {
        held.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nbaked").unwrap();
    }
}

#[test]
fn an_oversized_request_is_refused() {
    let shop = echo();
    let server = Server::start(&shop, &[]);
    let padded = |size: usize| call("a") + &" ".repeat(size - call("a").len());
    let large = padded((1 << 20) + 1);
    assert_error(server.post(&large), 413, "larger than 1048576 bytes");
    let promised = format!("{HEAD}Content-Length: 9000000000\r\n\r\n");
    assert_error(server.ask(&promised), 413, "larger");
    let chunked = format!("{HEAD}Transfer-Encoding: chunked\r\n\r\n200000\r\n{large}");
    assert_error(server.ask(&chunked), 413, "larger");
    assert_eq!(server.ask(&format!("{HEAD}Cookie: {}", "a".repeat(70_000))).0, 431);
    assert_eq!(server.post(&padded(1 << 20)), output(json!([1])));
}

#[test]
fn slow_clients_are_dropped_and_keep_nobody_out() {
    let shop = echo();
    let server = Server::start(&shop, &[]);
    // These are more than the server keeps open.
    let _silent = Vec::from_iter((0..270).map(|_| server.send("")));
    let slow_head = server.send(HEAD);
    let slow_body = server.send(&format!("{HEAD}Content-Length: 2\r\n\r\n{{"));
    assert_eq!(server.post(&call("a")), output(json!([1])));
    assert_error(reply(slow_body), 408, "took more than 10s");
    assert_eq!(reply(slow_head), (0, String::new()));
}

#[test]
fn a_call_beyond_the_limit_waits_its_turn() {
    let (oven, shop) = Oven::with_shop();
    let server = Server::start(&shop, &[]);
    let send = |id: u32| server.send(&signed(&call(&id.to_string()), SECRET, 0));
    let clients = Vec::from_iter((0..33).map(send));
    let running = Vec::from_iter((0..32).map(|_| oven.hold_next()));
    assert_eq!(calls_logged(&shop), 32);
    running.into_iter().for_each(Oven::release);
    Oven::release(oven.hold_next());
    clients.into_iter().for_each(|client| assert_eq!(reply(client), output(json!("baked"))));
}

#[test]
fn writers_leave_turns_for_readers_and_one_that_gets_none_may_try_again() {
    let (oven, shop) = Oven::with_shop_that_also(r#"require file.write("data/*")"#);
    let menu = "intent: \"Tells.\"\nexport task menu()\n    give 1\n";
    shop.0.write(".lampson/tools/menu.syn", menu).unwrap();
    shop.approve();
    let server = Server::start(&shop, &[]);
    let send = |id: u32| server.send(&signed(&call(&id.to_string()), SECRET, 0));
    let first = send(0);
    let with_the_lock = oven.hold_next();
    // These are more than may run at once, and while they wait they take no place from a reader.
    let waiting = Vec::from_iter((1..=40).map(send));
    assert_eq!(server.post(r#"{"call_id": "reader", "name": "menu"}"#), output(json!(1)));
    waiting.into_iter().for_each(|writer| assert_error(reply(writer), 503, "busy"));

    Oven::release(with_the_lock);
    assert_eq!(reply(first), output(json!("baked")));
    let second_try = send(32);
    Oven::release(oven.hold_next());
    assert_eq!(reply(second_try), output(json!("baked")));
}

#[test]
fn sigterm_lets_the_calls_in_flight_finish() {
    let (oven, shop) = Oven::with_shop();
    let mut server = Server::start(&shop, &[]);
    let _slow = server.send(HEAD);
    let patient = server.send(&signed(&call("patient"), SECRET, 0));
    let answered = oven.hold_next();
    drop(server.send(&signed(&call("gone"), SECRET, 0)));
    let abandoned = oven.hold_next();

    server.terminate();
    Oven::release(answered);
    assert_eq!(reply(patient), output(json!("baked")));
    Oven::release(abandoned);
    assert_eq!(server.exit_status(), 0);
    assert_eq!(shop.log().iter().filter(|entry| entry["status"] == "done").count(), 2);
}
