//! SQL writes as the step of a plan: what is tried, what is shown, and what a commit may change.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these tests change and examine a database behind a plan"
)]

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::shop::{Shop, assert_fails};

const GRANTS: &str = r#"require db("data/*.db")
require file("data/*")
require spend("EUR")
require secret("KEY")"#;

const POLICY: &str = r#"
[callers]
strict = { tools = ["tool"], mode = "strict" }
"#;

const SCHEMA: &str = "
CREATE TABLE stock (item TEXT UNIQUE, count INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT);
CREATE TABLE lines (order_id REFERENCES orders DEFERRABLE INITIALLY DEFERRED);
INSERT INTO stock VALUES ('rye', 40), ('tea', 50);";

const EMPTY_STOCK: &str = r#"sql_exec("UPDATE stock SET count = ?", [0])"#;
const NEW_ORDER: &str = r#"sql_exec("INSERT INTO orders (item) VALUES ('rye')")"#;
const BAD_WRITE: &str = r#"sql_exec("INSERT INTO stock VALUES ('rye', 1)")"#;
const SPEND: &str = r#"spend(2, "EUR", "flour")"#;
const ALONE: &str = "work()";
const IN_TRANSACTION: &str = "sql_transaction(work)";

/// The tool runs `start`, and its task `work` runs `lines`. The database is missing.
fn bare_shop(start: &str, lines: &[&str]) -> Shop {
    let helpers =
        "task attempt(action)\n    try\n        action()\n    recover fault\n        print(fault)";
    let header = format!("{GRANTS}\n{helpers}\ntask work()\n    {}", lines.join("\n    "));
    let mut shop = Shop::with(&header, "", &[r#"db_open("data/shop.db")"#, start, "give 1"]);
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    shop.0.set_variable("KEY", "hunter2");
    shop.put("keep", "");
    shop
}

fn shop(start: &str, lines: &[&str]) -> Shop {
    let shop = bare_shop(start, lines);
    change(&shop, SCHEMA);
    shop
}

fn path(shop: &Shop) -> PathBuf {
    shop.0.path().join(".lampson/tools/data/shop.db")
}

fn change(shop: &Shop, statements: &str) {
    Connection::open(path(shop)).unwrap().execute_batch(statements).unwrap();
}

fn number(shop: &Shop, query: &str) -> i64 {
    Connection::open(path(shop)).unwrap().query_row(query, [], |row| row.get(0)).unwrap()
}

/// Asserts that a plan shows these texts in this order, and gives all that it shows.
#[track_caller]
fn assert_shows(shop: &Shop, plan: &str, texts: &[&str]) -> String {
    let shown = shop.tools(&["plans", plan]).stdout;
    let mut rest = shown.split_once("This cannot be undone").unwrap().1;
    for text in texts {
        rest = rest.split_once(text).unwrap_or_else(|| panic!("no `{text}` in {shown}")).1;
    }
    shown
}

/// For a commit that shows its plan, runs its call, and then ends with this status and error.
#[track_caller]
fn assert_commit_ends(shop: &Shop, plan: &str, status: i32, error: &str) {
    let output = shop.decide("commit", plan);
    assert!(output.status == status && output.stderr.contains(error), "{output:?}");
}

#[test]
fn a_write_is_counted_and_its_preview_leaves_nothing() {
    for (line, count) in [
        (EMPTY_STOCK, "2 rows change"),
        (r#"sql("DELETE FROM stock WHERE count = ? RETURNING item", [40])"#, "1 row changes"),
        (r#"sql_batch("INSERT INTO lines VALUES (?)", [[nothing], [nothing]])"#, "2 rows change"),
        (r#"sql_exec("CREATE TABLE notes (body)")"#, "0 rows change"),
        (r#"sql_exec("VACUUM")"#, "not counted"),
        (r#"sql_exec("PRAGMA journal_mode = WAL")"#, "not counted"),
    ] {
        let shop = shop(ALONE, &[line]);
        let before = fs::read(path(&shop)).unwrap();
        let plan = shop.pending_plan();
        assert_shows(&shop, &plan, &[count]);
        assert!(before == fs::read(path(&shop)).unwrap(), "{line}");
        assert!(!shop.0.has(".lampson/tools/data/shop.db-journal"), "{line}");
        shop.assert_does("commit", &plan);
        assert!(before != fs::read(path(&shop)).unwrap(), "{line}");
    }
}

#[test]
fn another_count_is_stale_and_another_change_to_the_database_is_not() {
    // This is more than SQLite keeps in its cache by default.
    let shop = shop(ALONE, &[r#"sql_exec("UPDATE stock SET count = zeroblob(3000000)")"#]);
    let stale = shop.pending_plan();
    change(&shop, "INSERT INTO stock VALUES ('oat', 1)");
    let before = fs::read(path(&shop)).unwrap();
    assert_commit_ends(&shop, &stale, 4, "3 rows change");
    assert!(before == fs::read(path(&shop)).unwrap());

    let plan = shop.pending_plan();
    change(&shop, "INSERT INTO orders VALUES (1, 'tea')");
    shop.assert_does("commit", &plan);
    assert_eq!(number(&shop, "SELECT sum(length(count)) FROM stock"), 9_000_000);
}

#[test]
fn a_write_that_fails_its_trial_is_an_error_and_no_step() {
    for (line, error) in [
        (BAD_WRITE, "UNIQUE constraint failed"),
        (r#"sql_batch("INSERT INTO stock VALUES (?, 1)", [["oat"], ["rye"]])"#, "UNIQUE"),
        (r#"sql_exec("INSERT INTO lines VALUES (9)")"#, "FOREIGN KEY constraint failed"),
    ] {
        let shop = shop("attempt(work)", &[line]);
        let report = shop.report("call tool --preview", 0);
        assert!(report["log"].as_str().unwrap().contains(error), "{report}");
        assert_eq!(number(&shop, "SELECT count(*) FROM stock"), 2);
        // With no trial, nothing shows that it would fail, so it is refused as a step.
        shop.0.write(".lampson/tools/policy.toml", POLICY).unwrap();
        shop.approve();
        shop.report("call tool --as strict", 4);
    }
}

#[test]
fn a_transaction_is_one_step_without_what_its_savepoints_undid() {
    let undone = format!(r#"attempt(() => sql_transaction(() => [{NEW_ORDER}, {BAD_WRITE}]))"#);
    let lines = [
        r#"write_file("data/note", "x")"#,
        EMPTY_STOCK,
        &undone,
        r#"let left be sql("SELECT sum(count) AS n FROM stock")[0].n"#,
        r#"sql_transaction(() => sql_exec("INSERT INTO stock VALUES (?, ?)", ["it's", left]))"#,
    ];
    let shop = shop(IN_TRANSACTION, &lines);
    let plan = shop.pending_plan();
    let texts =
        ["UPDATE stock", "2 rows change", "INSERT INTO stock", "'it''s'", "?2 = 0", "1 row"];
    assert!(!assert_shows(&shop, &plan, &texts).contains("INTO orders"));
    assert_eq!(shop.data("note"), None);

    shop.assert_does("commit", &plan);
    assert_eq!(number(&shop, "SELECT count(*) FROM stock WHERE count = 0"), 3);
    assert_eq!(shop.data("note").unwrap(), "x");
    assert_eq!(shop.log().iter().filter(|entry| entry["action"] == "sql").count(), 1);
}

#[test]
fn a_transaction_that_keeps_no_write_is_no_step() {
    let start = "attempt(() => sql_transaction(work))";
    for lines in [&[r#"sql("SELECT 1")"#][..], &[r#"sql("CREATE TABLE t (a)")"#, r#"raise "no""#]] {
        shop(start, lines).report("call tool --preview", 0);
        let bare = bare_shop(start, lines);
        bare.report("call tool --preview", 0);
        assert!(!path(&bare).exists());
    }
}

#[test]
fn a_step_of_another_kind_ends_the_step_of_a_transaction() {
    let shop = shop(IN_TRANSACTION, &[EMPTY_STOCK, SPEND, NEW_ORDER]);
    let stale = shop.pending_plan();
    assert!(!assert_shows(&shop, &stale, &["UPDATE stock"]).contains("INTO orders"));
    change(&shop, "DELETE FROM stock WHERE item = 'tea'");
    assert_commit_ends(&shop, &stale, 4, "1 row changes");
    assert_eq!(number(&shop, "SELECT sum(count) FROM stock"), 40);

    shop.assert_does("commit", &shop.pending_plan());
    let log = shop.log();
    let steps = Vec::from_iter(log.iter().filter_map(|entry| entry["action"].as_str()));
    assert_eq!(steps, ["sql", "spend 2", "sql"]);
    assert_eq!(number(&shop, "SELECT sum(count) + (SELECT count(*) FROM orders) FROM stock"), 1);
}

#[test]
fn writes_that_are_sure_to_be_rolled_back_do_not_come_before_another_step() {
    let spoil = format!("attempt(() => {BAD_WRITE})");
    let shop = shop("attempt(() => sql_transaction(work))", &[EMPTY_STOCK, &spoil, SPEND]);
    let plan = shop.pending_plan();
    assert!(!assert_shows(&shop, &plan, &["flour"]).contains("UPDATE stock"));
    shop.assert_does("commit", &plan);
    assert_eq!(number(&shop, "SELECT sum(count) FROM stock"), 90);
}

#[test]
fn only_a_value_that_a_write_returned_may_differ() {
    let returning = r#"sql("INSERT INTO orders (item) VALUES ('rye') RETURNING id")[0].id"#;
    let queried = r#"sql("SELECT coalesce(max(id), 0) + 1 AS id FROM orders")[0].id"#;
    for (id, may_differ) in
        [(&*format!("{NEW_ORDER}.last_id"), true), (returning, true), (queried, false)]
    {
        let line = format!(r#"sql_exec("INSERT INTO stock VALUES ('new', ?)", [{id}])"#);
        let shop = shop(IN_TRANSACTION, &[&line]);
        let plan = shop.pending_plan();
        assert_eq!(assert_shows(&shop, &plan, &["?1 = 1"]).contains("it may differ"), may_differ);
        change(&shop, "INSERT INTO orders VALUES (6, 'tea')");
        if may_differ {
            shop.assert_does("commit", &plan);
            assert_eq!(number(&shop, "SELECT count FROM stock WHERE item = 'new'"), 7);
        } else {
            assert_commit_ends(&shop, &plan, 4, "?1 = 7");
        }
    }
}

#[test]
fn values_are_shown_as_literals_and_a_secret_by_its_name() {
    let values = r#"[[secret("KEY")], [1.0], ["1"], [nothing], [true]]"#;
    let shop =
        shop(ALONE, &[&format!(r#"sql_batch("INSERT INTO orders (item) VALUES (?)", {values})"#)]);
    let plan = shop.pending_plan();
    let texts = ["= secret(KEY)", "= 1.0", "= '1'", "= NULL", "= 'true'"];
    assert!(!assert_shows(&shop, &plan, &texts).contains("hunter2"));
    shop.assert_does("commit", &plan);
    assert_eq!(number(&shop, "SELECT id FROM orders WHERE item = 'hunter2'"), 1);
}

#[test]
fn a_missing_file_is_made_only_by_a_commit_that_is_not_stale() {
    let insert = r#"sql_exec("INSERT INTO t VALUES (?)", [read_file("data/word")])"#;
    let interrupted = format!("sql_transaction(() => [{insert}, {SPEND}])");
    let undone = format!("attempt(() => sql_transaction(() => [{insert}, {SPEND}, {BAD_WRITE}]))");
    for (line, rows) in [(insert, 1), (&interrupted, 1), (&undone, 0)] {
        let shop = bare_shop(IN_TRANSACTION, &[r#"sql_exec("CREATE TABLE t (a)")"#, line]);
        shop.put("word", "rye");
        let stale = shop.pending_plan();
        assert_shows(&shop, &stale, &["CREATE TABLE", "'rye'", "1 row changes"]);
        shop.put("word", "tea");
        assert_commit_ends(&shop, &stale, 4, "'tea'");
        assert!(!path(&shop).exists());

        shop.assert_does("commit", &shop.pending_plan());
        assert_eq!(number(&shop, "SELECT count(*) FROM t WHERE a = 'tea'"), rows, "{line}");
    }
}

#[test]
fn a_missing_file_is_made_inside_a_transaction_that_took_another_step_first() {
    let shop =
        bare_shop(IN_TRANSACTION, &[SPEND, r#"sql_exec("CREATE TABLE t AS SELECT 4 AS a")"#]);
    shop.assert_does("commit", &shop.pending_plan());
    assert_eq!(number(&shop, "SELECT a FROM t"), 4);
}

#[test]
fn a_new_file_keeps_nothing_if_a_write_returns_another_value_than_in_its_trial() {
    let lines = [
        r#"sql_exec("CREATE TABLE t (a)")"#,
        r#"sql("INSERT INTO t VALUES (random()) RETURNING a")"#,
    ];
    let shop = bare_shop(IN_TRANSACTION, &lines);
    assert_commit_ends(&shop, &shop.pending_plan(), 1, "another result");
    assert_eq!(number(&shop, "SELECT count(*) FROM sqlite_schema"), 0);
    shop.assert_does("commit", &shop.pending_plan());
    assert_eq!(number(&shop, "SELECT count(*) FROM t"), 1);
}

#[test]
fn a_locked_database_fails_a_trial_and_not_a_query() {
    let query = r#"sql("SELECT * FROM stock")"#;
    for (line, status) in [(query, 0), (EMPTY_STOCK, 1)] {
        let shop = shop(ALONE, &[r#"sql("PRAGMA busy_timeout = 10")"#, line]);
        let writer = Connection::open(path(&shop)).unwrap();
        writer.execute_batch("BEGIN IMMEDIATE").unwrap();
        let report = shop.report("call tool --preview", status);
        assert_eq!(report["error"].to_string().contains("database is locked"), status == 1);
    }
}

#[test]
fn a_write_to_a_read_only_connection_is_an_error_and_no_step() {
    let shop = shop(ALONE, &["db_close()", r#"db_open("data/shop.db", "readonly")"#, EMPTY_STOCK]);
    assert_fails(shop.tools(&["call", "tool", "--preview"]), 1, "readonly database");
    assert!(shop.states().is_empty());
}
