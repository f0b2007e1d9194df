//! The ceiling, the layers, the budgets and the audit stream, inside `parallel_map`.

use serde_json::Value;

use super::server::Server;
use super::{run, run_with};
use crate::shop::{assert_fails, assert_gives, parsed};

#[test]
fn an_item_is_held_to_the_ceiling() {
    let server = Server::start();
    let body = r#"
let urls be [api + "a", replace(api, "127.0.0.1", "localhost") + "b"]
print(length(parallel_map(http_get, urls)))"#;
    assert_fails(run_with(&server, &[], "", body), 1, r#"Capability not granted: net("localhost"#);
    assert_eq!(server.received("GET"), ["a"]);

    assert_gives(run_with(&server, &[], r#"require net("localhost")"#, body), "2");
}

#[test]
fn an_item_is_inside_the_sandbox_that_its_caller_is_in() {
    let inside = |host: &str| {
        run(&format!(
            r#"
sandbox under {{"net": "{host}"}}
    print(parallel_map((n) => length(parallel_map(ask, ["a?together=2"])), range(2)))"#
        ))
    };
    assert_fails(inside("post.example"), 1, "Capability not granted");
    assert_gives(inside("127.0.0.1"), "[1, 1]");
}

#[test]
fn call_tool_narrows_the_items_inside_it_and_the_item_around_it() {
    for call in [r#"call_tool(both, {})"#, r#"parallel_map((n) => call_tool(one, {}), range(2))"#] {
        let declaring = |line: &str| {
            run(&format!(
                r#"
task one()
    {line}
    give ask("a?together=2")
task both()
    {line}
    give parallel_map(ask, ["a?together=2", "a?together=2"])
print(length({call}))"#
            ))
        };
        assert_fails(declaring(""), 1, "Capability not granted");
        assert_gives(declaring(r#"require net("127.0.0.1")"#), "2");
    }
}

#[test]
fn fuel_counts_all_items_together_and_exactly() {
    let body = r#"
task spin(n)
    each i in range(1000)
        when i == 500
            ask("a")
parallel_map(spin, range(8))"#;
    let server = Server::start();
    let steps =
        parsed(&run_with(&server, &["--format", "json"], "", body))["steps"].as_u64().unwrap();
    assert!(steps > 8000, "{steps}");
    let with_fuel = |fuel: u64| run_with(&server, &["--fuel", &fuel.to_string()], "", body);
    assert_fails(with_fuel(steps - 1), 3, "fuel limit exceeded");
    assert_eq!(with_fuel(steps).status, 0);
}

#[test]
fn a_spent_budget_stops_the_earlier_items_too() {
    let body = r#"
task visit(n)
    when n == 0
        ask("a?after=never")
        raise "an error that could be caught"
    while true
        set n to n + 1
assert_error(() => parallel_map(visit, range(2)))"#;
    assert_fails(
        run_with(&Server::start(), &["--fuel", "10000"], "", body),
        3,
        "fuel limit exceeded",
    );
}

#[test]
fn output_counts_all_items_together() {
    let body = r#"parallel_map((n) => print(ask("rye?together=4")), range(4))"#;
    let status = |bytes| run_with(&Server::start(), &["--max-output", bytes], "", body).status;
    assert_eq!(status("15"), 3);
    assert_eq!(status("16"), 0);
}

#[test]
fn memory_counts_the_responses_of_all_items_together() {
    let fetching = |count: usize| {
        let body = format!(
            r#"print(length(parallel_map((n) => http_bytes("GET", api + "a?bytes=2000000"), range({count}))))"#
        );
        run_with(&Server::start(), &["--max-memory", "24M"], "", &body)
    };
    assert_fails(fetching(13), 3, "memory limit exceeded");
    assert_gives(fetching(2), "2");
}

#[test]
fn the_timeout_ends_items_that_wait() {
    let within = |timeout: &str, target: &str| {
        let body = format!(r#"print(length(parallel_map(ask, ["a", "{target}"])))"#);
        run_with(&Server::start(), &["--timeout", timeout], "", &body)
    };
    assert_fails(within("0.3", "b?after=never"), 3, "time limit exceeded");
    assert_gives(within("600", "b?after=a"), "2");
}

#[test]
fn a_request_that_times_out_leaves_the_other_items_alone() {
    let body = r#"
task visit(target)
    give http_get(api + target[0], {"timeout": target[1]}).status
print(parallel_map(visit, [["a?after=never", 0.1], ["b", 600]]))"#;
    assert_gives(run(body), "[0, 200]");
}

#[test]
fn the_audit_stream_has_each_items_verdict_with_its_line() {
    let body = r#"task visit(n)
    ask("a?together=3")
    assert_error(() => read_file("note"))
parallel_map(visit, range(3))"#;
    let report = parsed(&run_with(&Server::start(), &["--format", "json"], "", body));
    let lines_of = |capability: &str, is_granted: bool| -> Vec<Value> {
        let entries = report["audit"].as_array().unwrap().iter();
        let entries = entries.filter(|entry| {
            entry["capability"].as_str().is_some_and(|used| used.starts_with(capability))
                && entry["granted"] == is_granted
                && entry["origin"] == "program"
        });
        entries.map(|entry| entry["line"].clone()).collect()
    };
    assert_eq!(lines_of(r#"net("127.0.0.1:"#, true), [5, 5, 5], "{report}");
    assert_eq!(lines_of("file", false), [8, 8, 8], "{report}");
}
