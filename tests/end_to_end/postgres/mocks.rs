//! Tests that answer a tool's statements themselves.

use synsema_test_support::{Folder, Output, Trap};

use super::printed;

/// Runs a test of a tool whose server must not be reached, by both commands that run tests.
fn run_test(lines: &[&str]) -> [Output; 2] {
    let trap = Trap::set().unwrap();
    let source = format!(
        r#"intent: "Closes an order."
require db("postgres://127.0.0.1/shop")
db_open("postgres://shop@127.0.0.1:{}/shop")
export task tool(id)
    let state be sql("SELECT state FROM orders WHERE id = ?", [id])[0].state
    give sql_exec("UPDATE orders SET state = ? WHERE id = ?", ["was " + state, id]).rows_affected
test "it"
    {}
"#,
        trap.port(),
        lines.join("\n    ")
    );
    let folder = Folder::holding(&[(".lampson/tools/tool.syn", &source)]).unwrap();
    let commands = [["tools", "test"], ["test", ".lampson/tools/tool.syn"]];
    let outputs = commands.map(|command| folder.run(&command).unwrap());
    assert!(!trap.is_sprung());
    outputs
}

#[test]
fn the_longest_fragment_answers_and_each_statement_is_kept_with_its_values() {
    let outputs = run_test(&[
        r#"test_sql("UPDATE orders", 3)"#,
        r#"test_sql("orders", [{"state": "paid"}])"#,
        "assert_eq(sql_transaction(() => tool(7)), 3)",
        r#"assert_eq(test_statements()[1]["values"], ["was paid", 7])"#,
        r#"assert_eq(test_statements()[0].sql, "SELECT state FROM orders WHERE id = ?")"#,
    ]);
    for output in outputs {
        assert!(printed(output).contains("1 passed"));
    }
}

#[test]
fn a_statement_with_no_answer_fails_the_test_even_if_it_is_caught() {
    for output in
        run_test(&[r#"test_sql("SELECT", [{"state": "paid"}])"#, "assert_error(() => tool(7))"])
    {
        assert!(
            output.status == 1 && output.stdout.contains("no `test_sql` answers UPDATE"),
            "{output:?}"
        );
    }
}

#[test]
fn what_a_server_would_not_be_sent_is_refused_in_a_test_too() {
    let outputs = run_test(&[
        r#"test_sql("", [])"#,
        r#"assert_error(() => sql("SELECT ?", [as_secret("a")]))"#,
        r#"assert_error(() => sql("SELECT ?, ?", [1]))"#,
        r#"assert_error(() => sql_exec("COMMIT"))"#,
        r#"sql("SELECT ?", [1])"#,
        "assert_eq(length(test_statements()), 1)",
    ]);
    for output in outputs {
        assert!(printed(output).contains("1 passed"));
    }
}
