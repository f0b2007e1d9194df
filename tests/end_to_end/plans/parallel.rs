//! `parallel_map` in a tool's call: reads overlap, and changes are taken in the order of the input.

use super::FILES;
use super::fixtures::{approve_policy, show};
use crate::parallel::server::Server;
use crate::shop::{Shop, assert_fails, assert_gives};

/// Lines after which `c` is ahead of `b`, and `b` ahead of `a`.
const LAST_COMES_FIRST: &str = r#"ask(name + {"a": "?after=b-ready", "b": "?after=c-ready", "c": ""}[name])
    ask(name + "-ready")"#;

/// The tool maps a task `visit(name)`, which has these lines, over `a`, `b` and `c`.
fn shop(server: &Server, grants: &str, lines: &[&str]) -> Shop {
    let header =
        format!("{grants}\n{}task visit(name)\n    {}", server.prelude(), lines.join("\n    "));
    let shop = Shop::with(&header, "", &[r#"parallel_map(visit, ["a", "b", "c"])"#, "give 1"]);
    shop.put("log", "");
    shop
}

/// One field of each entry of a kind in the audit log.
fn logged(shop: &Shop, event: &str, field: &str) -> Vec<String> {
    let entries = shop.log().into_iter().filter(|entry| entry["event"] == event);
    entries.map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}

#[test]
fn writes_and_steps_are_taken_in_input_order_whichever_item_is_ready_first() {
    let server = Server::start();
    let lines = [
        LAST_COMES_FIRST,
        r#"append_file("data/log", name)"#,
        r#"http_post(api + name + "1", "")"#,
        r#"http_post(api + name + "2", "")"#,
    ];
    let shop = shop(&server, FILES, &lines);
    assert_gives(shop.call("{}"), "1");
    assert_eq!(shop.data("log").unwrap(), "abc");
    assert_eq!(server.received("POST"), ["a1", "a2", "b1", "b2", "c1", "c2"]);
    assert_eq!(logged(&shop, "change", "action"), ["append", "POST", "POST"].repeat(3));
}

#[test]
fn nested_items_take_their_steps_in_the_order_of_both_lists() {
    let server = Server::start();
    let lines =
        [LAST_COMES_FIRST, r#"parallel_map((n) => http_post(api + name + n, ""), ["1", "2"])"#];
    assert_gives(shop(&server, "", &lines).call("{}"), "1");
    assert_eq!(server.received("POST"), ["a1", "a2", "b1", "b2", "c1", "c2"]);
}

#[test]
fn an_item_reads_what_the_earlier_ones_wrote() {
    let lines = [LAST_COMES_FIRST, r#"write_file("data/log", read_file("data/log") + name)"#];
    let shop = shop(&Server::start(), FILES, &lines);
    assert_gives(shop.call("{}"), "1");
    assert_eq!(shop.data("log").unwrap(), "abc");
}

#[test]
fn reading_what_the_tool_cannot_write_waits_for_no_item() {
    let grants = "require file.read(\"data/log\")\nrequire file.write(\"data/out/*\")";
    let lines = [r#"read_file("data/log")"#, r#"ask(name + "?together=3")"#];
    assert_gives(shop(&Server::start(), grants, &lines).call("{}"), "1");
}

#[test]
fn no_item_after_a_failed_one_changes_anything() {
    let server = Server::start();
    let lines =
        [LAST_COMES_FIRST, r#"assert(name != "b", "not b")"#, r#"http_post(api + name, "")"#];
    assert_fails(shop(&server, "", &lines).call("{}"), 1, "not b");
    assert_eq!(server.received("POST"), ["a"]);
}

#[test]
fn an_item_is_held_to_its_callers_grants_and_the_denial_is_logged() {
    let server = Server::start();
    let shop = shop(&server, "", &[r#"ask(name + "?together=3")"#]);
    let policy = r#"[callers]
near = { tools = ["tool"], grants = ["net=127.0.0.1"] }
far = { tools = ["tool"], grants = ["net=post.example"] }
"#;
    approve_policy(&shop, policy);
    assert_fails(shop.tools(&["call", "tool", "--as", "far"]), 1, "Capability not granted");
    assert!(server.received("GET").is_empty());
    let denials = logged(&shop, "denial", "capability");
    assert!(denials[0].starts_with(r#"net("127.0.0.1"#), "{denials:?}");

    assert_gives(shop.tools(&["call", "tool", "--as", "near"]), "1");
    assert_eq!(logged(&shop, "use", "capability"), denials);
}

#[test]
fn a_plan_of_the_items_writes_commits_unless_what_an_item_read_has_changed() {
    let lines =
        [r#"ask(name + "?together=3")"#, r#"write_file("data/" + name, read_file("data/log"))"#];
    let shop = shop(&Server::start(), FILES, &lines);
    let stale = shop.pending_plan();
    shop.put("log", "rye");
    assert_eq!(shop.decide("commit", &stale).status, 4);

    shop.assert_does("commit", &shop.pending_plan());
    assert_eq!(shop.data("c").unwrap(), "rye");
}

#[test]
fn a_commit_repeats_its_preview_although_the_waits_end_in_another_order() {
    let server = Server::start();
    let header = format!(
        r#"require random
require time
require env("SLOW")
{}task draw(name)
    when name == env("SLOW")
        sleep(0.2)
    otherwise
        sleep(0)
    give token() + text(now())
task visit(name)
    give join(parallel_map(draw, [name + "1", name + "2"]), "") + draw(name)"#,
        server.prelude()
    );
    let body = [
        r#"let keys be parallel_map(visit, ["a", "b", "c"], 2)"#,
        r#"parallel_map((key) => http_post(api + key, ""), [join(keys, ""), "later"])"#,
        "give 1",
    ];
    let mut shop = Shop::with(&header, "", &body);
    shop.0.set_variable("SLOW", "a1");
    let plan = shop.pending_plan();
    let shown = show(&shop, &plan).to_string();
    assert!(server.received("POST").is_empty());

    shop.0.set_variable("SLOW", "b1");
    shop.assert_does("commit", &plan);
    let posted = server.received("POST");
    assert_eq!(posted.len(), 2);
    assert!(shown.contains(&posted[0]), "{shown}");
}

#[test]
fn a_transaction_around_the_items_is_the_step_before_theirs() {
    let server = Server::start();
    let header = format!(
        r#"require db("data/shop.db")
{}task work()
    sql_exec("CREATE TABLE orders (name)")
    parallel_map((name) => http_post(api + name, ""), ["a", "b"])"#,
        server.prelude()
    );
    let shop =
        Shop::with(&header, "", &[r#"db_open("data/shop.db")"#, "sql_transaction(work)", "give 1"]);
    shop.put("shop.db", "");
    let plan = shop.pending_plan();
    assert!(show(&shop, &plan).to_string().contains("CREATE TABLE orders"));
    assert!(server.received("POST").is_empty());

    shop.assert_does("commit", &plan);
    assert_eq!(server.received("POST"), ["a", "b"]);
}
