//! Statements and transactions, in a program and under `tools test --db`.

use super::{ATTEMPT, Database, WRITER, assert_lines, printed};
use crate::shop::assert_fails;

#[test]
#[ignore = "needs PostgreSQL"]
fn the_builtins_work_as_for_sqlite() {
    let lines = r#"
print(sql_exec("UPDATE stock SET count = count + ?", [1]))
print(sql_batch("INSERT INTO orders (item) VALUES (?)", [["rye"], ["tea"]]))
print(sql("INSERT INTO orders (item) VALUES (?) RETURNING id, 1 AS a, 2 AS a", ["rye"]))
print(sql("SELECT '{\"a\": 1}'::jsonb ? $1 AS has", ["a"]))
print(sql_tables())
db_close(secret("URL"))
attempt(sql_tables)"#;
    let wanted = [
        "{rows_affected: 2, last_id: 0}",
        "{rows_affected: 2}",
        "[{id: 3, a: 2}]",
        "[{has: true}]",
        r#"["lines", "orders", "stock"]"#,
        "No database connection",
    ];
    assert_lines(&Database::new().print(WRITER, lines), &wanted);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_failure_spoils_its_own_level_and_a_refusal_spoils_nothing() {
    let lines = r#"
task half()
    sql_exec("DELETE FROM stock")
    attempt(() => sql("SELECT 1 / 0"))
task whole()
    sql_exec("UPDATE stock SET count = 1")
    attempt(() => sql_transaction(half))
    attempt(() => sql_exec("COMMIT"))
    attempt(() => sql("SELECT 1; SELECT 2"))
    attempt(() => sql("SELECT ?::int"))
sql_transaction(whole)
attempt(() => sql_transaction(() => sql_exec("INSERT INTO lines VALUES (7)")))
print(length(sql("TABLE lines")))"#;
    let database = Database::new();
    let wanted = [
        "division by zero",
        "the transaction was rolled back",
        "use sql_transaction",
        "only one SQL statement",
        "wrong number of parameters",
        "violates foreign key constraint",
        "0",
    ];
    assert_lines(&database.print(WRITER, lines), &wanted);
    assert_eq!(database.stock(), "2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_session_that_the_server_ends_gives_errors_until_it_is_opened_again() {
    let lines = r#"
attempt(() => sql("SELECT pg_terminate_backend(pg_backend_pid())"))
attempt(() => sql("SELECT 1"))
db_close()
db_open(secret("URL"))
attempt(() => sql("SELECT 1"))"#;
    let wanted = ["terminating connection", "the connection to the server was lost", "ok"];
    assert_lines(&Database::new().print(WRITER, lines), &wanted);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_test_of_a_tool_runs_in_a_transaction_that_is_rolled_back() {
    let test = r#"
    test_sql("stock", [])
    test_env("URL", "postgres://127.0.0.1:1/elsewhere")
    tool()
    db_close()
    db_open(secret("URL"))
    attempt(() => sql("SELECT 1 / 0"))
    assert_eq(sql("SELECT sum(count) AS total FROM stock")[0].total, 88)
    assert_eq(test_statements()[0]["values"], [1])"#;
    let header = format!("{WRITER}\n{ATTEMPT}\ntest \"first\"{test}\ntest \"second\"{test}");
    let database = Database::new();
    let sell = r#"give sql_transaction(() => sql_exec("UPDATE stock SET count = count - ?", [1]))"#;
    let shop = database.shop(&header, "", &[sell]);
    assert!(printed(shop.tools(&["test", "--db", database.0.as_str()])).contains("2 passed"));
    assert_eq!(database.stock(), "90");

    let missing = shop.tools(&["test", "--db", &format!("{}_gone", database.0)]);
    assert!(missing.status == 1 && missing.stdout.contains("does not exist"), "{missing:?}");
    assert_fails(shop.tools(&["test", "--db", &format!("{}?dbname=a", database.0)]), 2, "'dbname'");
}
