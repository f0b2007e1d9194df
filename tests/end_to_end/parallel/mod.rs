//! `parallel_map` in a program: what overlaps, and in what order things come out.

mod guards;
mod isolation;
pub(crate) mod server;

use synsema_test_support::{Folder, Output};

use self::server::Server;
use crate::shop::{assert_fails, assert_gives};

/// Runs a program that follows the server's prelude, whose `require` lines `header` adds to.
fn run_with(server: &Server, flags: &[&str], header: &str, body: &str) -> Output {
    let source = format!("{header}\n{}{body}\n", server.prelude());
    let folder = Folder::holding(&[("main.syn", &source)]).unwrap();
    folder.run(&[&["run"], flags, &["main.syn"]].concat()).unwrap()
}

fn run(body: &str) -> Output {
    run_with(&Server::start(), &[], "", body)
}

#[test]
fn sixty_four_requests_are_open_together() {
    let body = r#"
let names be apply(text, range(64))
print(parallel_map((name) => ask(name + "?together=64"), names) == names)"#;
    assert_gives(run(body), "true");
}

#[test]
fn a_builtin_can_be_the_task() {
    let body = r#"
let answers be parallel_map(http_get, [api + "a?together=2", api + "b?together=2"])
print(apply((answer) => answer.body, answers))"#;
    assert_gives(run(body), r#"["a", "b"]"#);
}

#[test]
fn no_more_items_are_under_way_than_the_limit() {
    for (limit, count, most) in
        [(", 3", 9, 3), (", 1", 2, 1), (", 0", 2, 1), (", -1", 2, 1), ("", 128, 64)]
    {
        let body = format!(
            r#"
task visit(n)
    print("start")
    ask("a?together={most}")
    print("end")
parallel_map(visit, range({count}){limit})"#
        );
        let output = run(&body);
        assert_eq!(output.status, 0, "{output:?}");
        let changes = output.stdout.lines().map(|line| if line == "start" { 1 } else { -1 });
        let under_way = changes.scan(0, |total, change| {
            *total += change;
            Some(*total)
        });
        assert_eq!(under_way.max(), Some(most), "{limit}");
    }
}

#[test]
fn a_slow_item_keeps_its_place_in_the_results_and_holds_up_no_other() {
    let body = r#"print(join(parallel_map(ask, ["a?after=d", "b", "c", "d"], 2), ""))"#;
    assert_gives(run(body), "abcd");
}

#[test]
fn a_sleep_lets_other_items_run_and_is_cut_short_by_an_earlier_error() {
    let body = r#"
task visit(n)
    when n == 0
        ask("a?after=c")
        raise "enough"
    when n == 1
        sleep(100000)
    ask("c")
parallel_map(visit, range(3))"#;
    assert_fails(run_with(&Server::start(), &[], "require time", body), 1, "enough");
}

#[test]
fn commands_run_side_by_side() {
    // Opening either end of a named pipe waits for the other end.
    let body = r#"
run("sh", ["-c", "mkfifo pipe"])
let scripts be ["cat pipe", "printf rye > pipe"]
print(parallel_map((script) => run("sh", ["-c", script]).stdout, scripts)[0])"#;
    assert_gives(run_with(&Server::start(), &[], r#"require exec("sh")"#, body), "rye");
}

#[test]
fn waits_overlap_inside_callbacks_and_nested_calls() {
    for inner in [
        r#"parallel_map((n) => ask("a?together=6"), range(3))"#,
        r#"apply((n) => ask("a?together=2"), range(3))"#,
    ] {
        let body = format!("print(parallel_map((n) => length({inner}), range(2)))");
        assert_gives(run(&body), "[3, 3]");
    }
}

#[test]
fn the_first_error_in_input_order_is_raised_although_a_later_one_came_sooner() {
    let body = r#"
task visit(n)
    when n == 0
        ask("a?after=b")
        ask("again")
        raise "the first"
    ask("b")
    raise "the second"
try
    parallel_map(visit, range(2))
recover fault
    print(fault)"#;
    assert_gives(run(body), "the first");
}

#[test]
fn an_error_stops_the_later_items_and_lets_the_earlier_ones_end() {
    let body = r#"
task visit(n)
    when n == 0
        ask("a?after=c")
        ask("again")
        print("the earlier item ended")
    when n == 1
        ask("b?after=c")
        raise "no"
    when n == 2
        try
            parallel_map(ask, ["c?after=never"])
        recover fault
            print("a later item recovered")
    when n == 3
        ask("d?after=never")
        print("a later item went on")
    when n > 4
        print("too many started")
assert_error(() => parallel_map(visit, range(4)))
assert_error(() => parallel_map(visit, [1, 2, 5], 2))"#;
    assert_gives(run(body), "the earlier item ended");
}

#[test]
fn an_item_can_wait_below_deeply_nested_callbacks() {
    let body = r#"
task descend(depth)
    when depth == 0
        give ask("a?together=2")
    give apply(descend, [depth - 1])[0]
print(join(parallel_map(descend, [2500, 2500]), ""))"#;
    assert_gives(run(body), "aa");
}

#[test]
fn endless_recursion_is_an_error_inside_an_item_and_through_items() {
    for call in ["apply", "parallel_map"] {
        let body =
            format!("task again(n)\n    give {call}(again, [n])\nparallel_map(again, [1, 2])");
        assert_fails(run(&body), 1, "maximum recursion depth exceeded");
    }
}

#[test]
fn a_test_answers_the_requests_of_items() {
    let source = r#"require net("post.example")
test "parcels"
    test_response("https://post.example/a", {"body": "sent"})
    test_response("https://post.example/b", {"body": "lost"})
    let states be parallel_map((id) => http_get("https://post.example/" + id).body, ["a", "b"])
    assert_eq(states, ["sent", "lost"])
    assert_eq(length(test_requests()), 2)
"#;
    let output =
        Folder::holding(&[("main.syn", source)]).unwrap().run(&["test", "main.syn"]).unwrap();
    assert!(output.status == 0 && output.stdout.contains("1 passed"), "{output:?}");
}
