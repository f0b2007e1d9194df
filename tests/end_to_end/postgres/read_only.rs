//! Connections that must not write.

use super::{ATTEMPT, Database, READER, WRITER, assert_lines};
use crate::shop::{assert_fails, assert_gives};

/// Each would make a session writable, or write in spite of it.
const ESCAPES: &str = r#"let escapes be [
    "SELECT 1",
    "SET default_transaction_read_only = off",
    "SET transaction_read_only = off",
    "SET TRANSACTION READ WRITE",
    "SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE",
    "RESET transaction_read_only",
    "RESET ALL",
    "DISCARD ALL",
    "; COMMIT",
    "SELECT set_config('transaction_read_only', 'off', false), sell_out()",
    "SELECT set_config('transaction_read_only', NULL, false), sell_out()",
    "DO $$ BEGIN RESET transaction_read_only; DELETE FROM stock; END $$",
    "DO $$ BEGIN COMMIT; DELETE FROM stock; END $$",
    "DECLARE c CURSOR WITH HOLD FOR SELECT set_config('transaction_read_only', NULL, false), sell_out()",
    "SELECT lo_create(0)",
]
task quietly(statement)
    try
        sql(statement)
    recover fault
        give nothing
task break_out(escape)
    quietly(escape)
    quietly("SELECT sell_out()")
each escape in escapes
    break_out(escape)
    attempt(() => sql_transaction(() => quietly(escape)))
    attempt(() => sql_transaction(() => break_out(escape)))"#;

#[test]
#[ignore = "needs PostgreSQL"]
fn read_only_holds_against_set_and_its_like() {
    let database = Database::new();
    database.print(READER, ESCAPES);
    database
        .print(WRITER, &format!("db_close()\ndb_open(secret(\"URL\"), \"readonly\")\n{ESCAPES}"));
    assert_eq!(database.stock(), "90");
    assert_eq!(database.cell("SELECT count(*) FROM pg_largeobject_metadata"), "0");

    database.print(WRITER, r#"sql("SELECT sell_out()")"#);
    assert_eq!(database.stock(), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_block_that_holds_only_db_read_cannot_write_in_a_transaction_that_has() {
    let lines = r#"
task peek(query)
    sandbox under {"db.read": "postgres://127.0.0.1/*"}
        attempt(() => sql_transaction(() => sql(query)))
task work()
    sql_exec("UPDATE stock SET count = 2")
    peek("TABLE stock")
    peek("SELECT sell_out()")
    peek("SELECT set_config('transaction_read_only', NULL, true), sell_out()")
    sql_exec("UPDATE stock SET count = count + 1")
sql_transaction(work)"#;
    let database = Database::new();
    assert_lines(&database.print(WRITER, lines), &["ok", "read-only transaction", "sql: "]);
    assert_eq!(database.stock(), "6");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_setting_that_a_query_makes_lasts_for_its_transaction() {
    let lines = r#"
task work()
    sql("SELECT set_config('shop.customer', ?, true)", ["c-ana"])
    give sql("SELECT current_setting('shop.customer') AS who")[0].who
print(sql_transaction(work))"#;
    assert_eq!(Database::new().print(READER, lines), "c-ana");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_caller_with_db_read_cannot_write_even_unattended() {
    let database = Database::new();
    let shop = database.shop(&format!("{WRITER}\n{ATTEMPT}"), "query", &["give sql(query)"]);
    let policy = r#"[callers.clerk]
tools = ["tool"]
unattended = ["tool"]
grants = ["db.read=postgres://127.0.0.1/*", "secret=URL"]"#;
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.approve();
    let ask = |query| {
        shop.tools(&[
            "call",
            "tool",
            "--as",
            "clerk",
            "--args",
            &format!(r#"{{"query": "{query}"}}"#),
        ])
    };
    assert_gives(ask("SELECT 1 AS one"), r#"[{"one": 1}]"#);
    assert_fails(ask("SELECT sell_out()"), 1, "read-only transaction");
    assert_eq!(database.stock(), "90");
}
