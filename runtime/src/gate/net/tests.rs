//! The network's guards, tried on loopback servers and a stand-in for the system's look-up.

use std::io::{BufRead, BufReader, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use synsema_bytecode::capability::parse_cap_set;

use super::*;
use crate::gate::tests::start;
use crate::gate::{Event, Host, Protection, Supervisor, WayOut};
use crate::value::{Map, Value};

const HOME: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const NEIGHBOUR: IpAddr = IpAddr::V4(Ipv4Addr::new(127, 0, 0, 2));
const BODY_CAP: usize = 100_000;
const NO_CONTENT: &str = "HTTP/1.1 204 No Content\r\n\r\n";

#[test]
fn a_denied_name_is_never_looked_up() {
    let (gate, lookups) = counting_gate(&["net=shop.test"], |_| vec![HOME]);
    let port = answering(NO_CONTENT);
    let denial =
        gate.send("http_get", &request("shop.test.other.test", port)).map(drop).unwrap_err();
    assert!(denial.to_string().contains("Capability not granted"));
    assert_eq!(lookups.load(Ordering::SeqCst), 0);

    assert_eq!(get(&gate, "shop.test", port).unwrap().status, 204);
    assert_eq!(lookups.load(Ordering::SeqCst), 1);
}

#[test]
fn a_name_that_is_held_as_a_way_out_is_never_looked_up() {
    struct Holding;

    impl Supervisor for Holding {
        fn protection(&self, _: &std::path::Path) -> Protection {
            Protection::Open
        }

        fn hear(&self, event: Event) -> Result<(), String> {
            if let Event::Step(..) = event { Err("it waits".to_owned()) } else { Ok(()) }
        }

        fn holds(&self, _: WayOut) -> Result<bool, String> {
            Ok(true)
        }
    }

    let (mut gate, lookups) = counting_gate(&["net=shop.test", "net=other.test"], |_| vec![HOME]);
    gate.host.supervisor = Some(Box::new(Holding));
    gate.host.flow_rules.private = parse_cap_set("net=shop.test", gate.anchors()).unwrap();
    for (host, expected) in [("other.test", 0), ("shop.test", 1)] {
        let mut request = request(host, answering(NO_CONTENT));
        gate.hold_if_way_out(&mut request).unwrap();
        if let Ok(Sending::Pending(delivery)) = gate.send("http_get", &request) {
            delivery.wait().unwrap();
        }
        assert_eq!(lookups.load(Ordering::SeqCst), expected);
    }
}

#[test]
fn a_name_that_moves_is_reached_where_it_was_judged_and_judged_again_next_time() {
    let moving = |earlier| vec![if earlier == 0 { HOME } else { NEIGHBOUR }];
    let (gate, lookups) = counting_gate(&["net=*.test", "net=127.0.0.1"], moving);
    let port = answering(NO_CONTENT);
    let trap = Trap::on(NEIGHBOUR, port);
    assert_eq!(get(&gate, "shop.test", port).unwrap().status, 204);
    assert_eq!(lookups.load(Ordering::SeqCst), 1);

    assert!(matches!(get(&gate, "shop.test", port), Err(Failure::Private(_))));
    trap.assert_untouched();
}

#[test]
fn only_the_addresses_that_pass_are_tried() {
    let gate = gate(&["net=*.test", "net=127.0.0.1"], |_| Ok(vec![NEIGHBOUR, HOME]));
    let port = answering(NO_CONTENT);
    let trap = Trap::on(NEIGHBOUR, port);
    assert_eq!(get(&gate, "shop.test", port).unwrap().status, 204);
    trap.assert_untouched();
}

#[test]
fn an_address_that_refuses_gives_way_to_the_next() {
    let gate = gate(&["net=shop.test"], |_| Ok(vec![NEIGHBOUR, HOME]));
    let port = answering(NO_CONTENT);
    // Binding it first shows that nothing else listens there.
    drop(Trap::on(NEIGHBOUR, port));
    assert_eq!(get(&gate, "shop.test", port).unwrap().status, 204);
}

#[test]
fn a_private_address_must_be_named_in_every_layer() {
    for (scope, reached) in [("*.test", false), ("shop.test", true)] {
        let mut gate = shop_gate();
        gate.enter_sandbox_under(&Map::from_iter([("net", Value::from(scope))]).into()).unwrap();
        let outcome = get(&gate, "shop.test", answering(NO_CONTENT));
        assert_eq!(outcome.is_ok(), reached);
        assert_eq!(matches!(outcome, Err(Failure::Private(_))), !reached);
    }
}

#[test]
fn a_name_under_localhost_needs_no_lookup() {
    let (gate, lookups) = counting_gate(&["net=a.localhost.", "net=alocalhost"], |_| vec![HOME]);
    for (host, expected) in [("a.localhost.", 0), ("alocalhost", 1)] {
        assert_eq!(get(&gate, host, answering(NO_CONTENT)).unwrap().status, 204);
        assert_eq!(lookups.load(Ordering::SeqCst), expected);
    }
}

#[test]
fn the_timeout_covers_the_lookup() {
    let (_never_sent, waiting) = mpsc::channel();
    let waiting = Mutex::new(waiting);
    let gate =
        gate(&["net=shop.test"], move |_| waiting.lock().unwrap().recv().map_err(io::Error::other));
    assert!(matches!(get_briefly(&gate, answering(NO_CONTENT)), Err(Failure::TimedOut)));
}

#[test]
fn the_timeout_ends_a_trickle_in_the_head_or_the_body() {
    for opening in ["HTTP/1.1 200 OK\r\nX-Slow: ", "HTTP/1.1 200 OK\r\n\r\n"] {
        let port = serving(move |stream| {
            stream.write_all(opening.as_bytes())?;
            loop {
                stream.write_all(b"a")?;
                thread::sleep(Duration::from_millis(10));
            }
        });
        assert!(matches!(get_briefly(&shop_gate(), port), Err(Failure::TimedOut)), "{opening}");
    }
}

#[test]
fn a_body_may_fill_the_cap_and_not_pass_it() {
    let until_close = |size| format!("HTTP/1.1 200 OK\r\n\r\n{}", "a".repeat(size));
    assert_eq!(answer_to(until_close(BODY_CAP)).unwrap().body.len(), BODY_CAP);
    assert!(matches!(answer_to(until_close(BODY_CAP + 1)), Err(Failure::LargeBody)));

    let announced = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", BODY_CAP + 1);
    assert!(matches!(answer_to(announced), Err(Failure::LargeBody)));
}

#[test]
fn an_endless_body_is_cut_off() {
    let port = serving(|stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")?;
        loop {
            write!(stream, "1000\r\n{}\r\n", "a".repeat(0x1000))?;
        }
    });
    assert!(matches!(get(&shop_gate(), "shop.test", port), Err(Failure::LargeBody)));
}

#[test]
fn a_body_that_ends_early_is_a_failure() {
    let promising = |length| format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\nbread");
    assert_eq!(answer_to(promising(5)).unwrap().body, b"bread");
    assert!(matches!(answer_to(promising(6)), Err(Failure::Transport(_))));
}

#[test]
fn a_head_may_fill_its_limit_and_not_pass_it() {
    let head = |padding| format!("HTTP/1.1 204 No Content\r\nX: {}\r\n\r\n", "a".repeat(padding));
    let room = MAX_HEAD_BYTES - head(0).len();
    assert_eq!(answer_to(head(room)).unwrap().headers[0].1.len(), room);
    assert!(matches!(answer_to(head(room + 1)), Err(Failure::LargeHead)));
    assert!(matches!(answer_to(head(2 * room)), Err(Failure::LargeHead)));
}

#[test]
fn eight_interim_responses_are_skipped_and_no_more() {
    let after = |count| "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n".repeat(count) + NO_CONTENT;
    let response = answer_to(after(8)).unwrap();
    assert_eq!((response.status, response.headers.len()), (204, 0));
    assert!(matches!(answer_to(after(9)), Err(Failure::TooManyInterim)));
}

#[test]
fn header_names_keep_the_servers_spelling_and_order() {
    let response = answer_to("HTTP/1.1 200 OK\r\nvary: a\r\nETag: 7\r\nVary: b\r\n\r\nX: body");
    let headers = response.unwrap().headers;
    assert_eq!(headers, [("vary".into(), "a, b".into()), ("ETag".into(), "7".into())]);
}

fn gate(
    grants: &[&str],
    lookup: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static,
) -> Gate {
    let mut gate = start(Host::new("/"), grants);
    gate.network =
        Network { lookup: Arc::new(lookup), client: Client::new(BODY_CAP as u64) }.into();
    gate
}

fn shop_gate() -> Gate {
    gate(&["net=shop.test"], |_| Ok(vec![HOME]))
}

/// A gate and its count of look-ups. `answer` is told how many came before.
fn counting_gate(grants: &[&str], answer: fn(usize) -> Vec<IpAddr>) -> (Gate, Arc<AtomicUsize>) {
    let count = Arc::new(AtomicUsize::new(0));
    let counter = count.clone();
    (gate(grants, move |_| Ok(answer(counter.fetch_add(1, Ordering::SeqCst)))), count)
}

fn request(host: &str, port: u16) -> Request {
    Request::new("GET", &format!("http://{host}:{port}/")).unwrap()
}

fn get(gate: &Gate, host: &str, port: u16) -> Result<Response, Failure> {
    send(gate, &request(host, port))
}

fn get_briefly(gate: &Gate, port: u16) -> Result<Response, Failure> {
    let mut request = request("shop.test", port);
    request.set_timeout(Duration::from_millis(200));
    send(gate, &request)
}

fn send(gate: &Gate, request: &Request) -> Result<Response, Failure> {
    match gate.send("http_get", request).unwrap() {
        Sending::Answered(outcome) => outcome,
        Sending::Pending(delivery) => delivery.wait(),
    }
}

fn answer_to(reply: impl Into<String>) -> Result<Response, Failure> {
    get(&shop_gate(), "shop.test", answering(reply))
}

fn answering(reply: impl Into<String>) -> u16 {
    let reply = reply.into();
    serving(move |stream| stream.write_all(reply.as_bytes()))
}

/// Starts a server for one request, and gives its port.
fn serving(reply: impl FnOnce(&mut TcpStream) -> io::Result<()> + Send + 'static) -> u16 {
    let listener = TcpListener::bind((HOME, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream).lines().map_while(io::Result::ok).find(String::is_empty);
        reply(&mut stream)
    });
    port
}

/// A port that nothing should connect to.
struct Trap(TcpListener);

impl Trap {
    fn on(address: IpAddr, port: u16) -> Self {
        Self(TcpListener::bind((address, port)).unwrap())
    }

    fn assert_untouched(self) {
        self.0.set_nonblocking(true).unwrap();
        assert_eq!(self.0.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }
}
