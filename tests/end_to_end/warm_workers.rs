//! A server forks its workers from a warm process, and keeps what it compiled. No promise pays for that.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "they look at processes")]

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::mcp_http::client::{self, Request};
use crate::plans::service::Service;
use crate::shop::Shop;
use crate::signed_calls::server::Server;

fn serve(shop: &Shop) -> Server {
    client::start(shop, &["--no-auth"])
}

/// A field of a process's status. There is none once it has been waited for.
fn status(process: u32, field: &str) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(value.trim().to_owned())
}

fn children(server: &Server) -> BTreeSet<u32> {
    let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
    let processes = names.filter_map(|name| name.to_str()?.parse().ok());
    processes.filter(|&process| status(process, "PPid") == Some(server.id().to_string())).collect()
}

fn wait_until_dead(process: u32) {
    let is_dead = |_: &u32| {
        thread::sleep(Duration::from_millis(20));
        status(process, "State").is_none_or(|state| state.starts_with('Z'))
    };
    assert!((0..1500).find(is_dead).is_some());
}

/// Whether a text is anywhere in the memory that a process can write.
fn holds(process: u32, text: &str) -> bool {
    let memory = File::open(format!("/proc/{process}/mem")).unwrap();
    let maps = fs::read_to_string(format!("/proc/{process}/maps")).unwrap();
    let wanted = regex::bytes::Regex::new(text).unwrap();
    maps.lines().filter(|line| line.contains(" rw")).any(|line| {
        let mut addresses = line.split(['-', ' ']).map(|hex| u64::from_str_radix(hex, 16).unwrap());
        let start = addresses.next().unwrap();
        let mut bytes = vec![0; (addresses.next().unwrap() - start) as usize];
        memory.read_exact_at(&mut bytes, start).unwrap();
        wanted.is_match(&bytes)
    })
}

/// Its tools each ask the service for their own name. Only `first` has a secret.
fn shop_with_service(service: &Service) -> Shop {
    let get = |path| format!(r#"http_get("{}/{path}")"#, service.url);
    let header = r#"require net("127.0.0.1")"#;
    let mut shop = Shop::with(header, "note", &[&get("tool"), "give note"]);
    let first = format!(
        "intent: \"Tries.\"\n{header}\nrequire secret(\"KEY\")\n\
         export task first(note)\n    let key be secret(\"KEY\")\n    {}\n    give note\n",
        get("first")
    );
    shop.0.write(".lampson/tools/first.syn", first).unwrap();
    shop.0.set_variable("KEY", "secret-of-the-first-call");
    shop.approve();
    shop
}

#[test]
fn a_worker_holds_nothing_of_an_earlier_call() {
    let service = Service::start();
    let shop = shop_with_service(&service);
    let server = serve(&shop);
    Request::call("first", json!({"note": "argument-of-the-first-call"})).to(&server).output();
    let warm = children(&server);
    assert_eq!(warm.len(), 1);

    service.hold("GET /tool");
    thread::scope(|scope| {
        let call = Request::call("tool", json!({"note": "argument-of-the-second-call"}));
        let server = &server;
        scope.spawn(move || call.to(server));
        service.wait_for("GET /tool", 1);
        let worker = *children(server).difference(&warm).next().unwrap();
        let found =
            ["argument-of-the-second-call", "-of-the-first-call"].map(|text| holds(worker, text));
        let filter = status(worker, "Seccomp");
        service.release();
        assert_eq!(found, [true, false]);
        assert_eq!(filter.as_deref(), Some("2"));
    });
    assert!(!warm.iter().any(|&process| holds(process, "-of-the-(first|second)-call")));
}

#[test]
fn workers_draw_different_random_numbers_in_sql_too() {
    let body = [
        r#"db_open(":memory:")"#,
        r#"give [random_int(0, 1000000000000), sql("SELECT random() AS r")[0].r]"#,
    ];
    let shop = Shop::with("require random\nrequire db(\":memory:\")", "", &body);
    let server = serve(&shop);
    let mut drawn = BTreeSet::new();
    for _ in 0..5 {
        let response = Request::call("tool", json!({})).to(&server);
        let line = response.output().lines().find(|line| line.starts_with('[')).unwrap();
        drawn.extend(serde_json::from_str::<[i64; 2]>(line).unwrap());
    }
    assert_eq!(drawn.len(), 10);
}

#[test]
fn an_edit_or_a_revocation_stops_the_very_next_call_and_an_approval_runs_the_new_text() {
    let shop = Shop::with("", "", &["give 1"]);
    let server = serve(&shop);
    let call = || Request::call("tool", json!({})).to(&server);
    assert_eq!(call().output(), "1");

    let edited = shop.0.read(".lampson/tools/tool.syn").unwrap().replace('1', "2");
    shop.0.write(".lampson/tools/tool.syn", edited).unwrap();
    assert!(call().error().starts_with("not approved"));
    shop.approve();
    assert_eq!(call().output(), "2");
    assert_eq!(shop.tools(&["revoke"]).status, 0);
    assert!(call().error().starts_with("not approved"));
}

#[test]
fn a_forked_worker_keeps_its_budget_and_leaves_no_process() {
    let body =
        [r#"let all be "x""#, "while length(all) < size", "    set all to all + all", "give 1"];
    let shop = Shop::with("", "size", &body);
    let server = serve(&shop);
    let call = |size: u64| Request::call("tool", json!({"size": size})).to(&server);
    assert!(call(1 << 40).error().contains("memory"));
    assert_eq!(call(1 << 10).output(), "1");
    assert_eq!(children(&server).len(), 1);
}

#[test]
fn a_busy_warm_process_goes_on_forking_and_none_of_its_code_becomes_writable() {
    let shop = Shop::with("", "number", &["give number"]);
    let server = serve(&shop);
    let call = |number: u32| Request::call("tool", json!({"number": number})).to(&server);
    assert_eq!(call(0).output(), "0");
    let warm = children(&server).pop_first().unwrap();
    // It moves its code to huge pages after a hundred.
    for number in 1..110 {
        assert_eq!(call(number).output(), number.to_string());
    }
    let maps = fs::read_to_string(format!("/proc/{warm}/maps")).unwrap();
    assert!(maps.contains(" r-xp ") && !maps.contains(" rwxp "), "{maps}");
}

#[test]
fn a_warm_process_that_dies_is_replaced() {
    let shop = Shop::with("", "", &["give 1"]);
    let server = serve(&shop);
    let call = || Request::call("tool", json!({})).to(&server);
    assert_eq!(call().output(), "1");
    let warm = children(&server).pop_first().unwrap();
    kill_process(Pid::from_raw(warm.cast_signed()).unwrap(), Signal::KILL).unwrap();
    wait_until_dead(warm);
    assert_eq!(call().output(), "1");
    assert!(!children(&server).contains(&warm));
}

#[test]
fn a_killed_server_takes_its_workers_and_its_warm_process_with_it() {
    let service = Service::start();
    let shop = shop_with_service(&service);
    let server = serve(&shop);
    service.hold("GET");
    let _stream = server.send(&Request::call("tool", json!({"note": ""})).text());
    service.wait_for("GET", 1);
    let children = children(&server);
    assert_eq!(children.len(), 2);
    drop(server);
    children.into_iter().for_each(wait_until_dead);
}
