//! Writes to a server as the steps of calls and plans.

use std::thread;

use serde_json::json;

use super::{Database, WRITER, printed};
use crate::shop::{Shop, assert_fails, assert_gives, parsed};

/// A shop whose tool runs these lines in one transaction.
fn transaction(database: &Database, lines: &[&str]) -> Shop {
    let header = format!("{WRITER}\ntask work()\n    {}", lines.join("\n    "));
    database.shop(&header, "", &["sql_transaction(work)", "give 1"])
}

/// The id of a new plan, and what a person is shown of it.
#[track_caller]
fn preview(shop: &Shop) -> (String, String) {
    let output = shop.tools(&["call", "tool", "--preview", "--json"]);
    assert_eq!(output.status, 5, "{output:?}");
    let plan = parsed(&output)["plan"].as_str().unwrap().to_owned();
    let shown = shop.tools(&["plans", &plan]).stdout;
    (plan, shown)
}

#[track_caller]
fn assert_commit_ends(shop: &Shop, plan: &str, status: i32) {
    let output = shop.tools(&["commit", plan, "--yes"]);
    assert_eq!(output.status, status, "{output:?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_select_that_writes_waits_for_a_person() {
    let database = Database::new();
    let query = database.shop(WRITER, "", &[r#"give sql("SELECT 1 AS one")"#]);
    assert_gives(query.tools(&["call", "tool", "--preview"]), r#"[{"one": 1}]"#);

    let shop = database.shop(WRITER, "", &[r#"give sql("SELECT sell_out()")"#]);
    let (plan, shown) = preview(&shop);
    assert!(shown.contains("SELECT sell_out()") && shown.contains("2 rows change"), "{shown}");
    assert_eq!(database.stock(), "90");
    assert_commit_ends(&shop, &plan, 0);
    assert_eq!(database.stock(), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_count_at_the_commit_is_stale() {
    let database = Database::new();
    let shop =
        database.shop(WRITER, "", &[r#"give sql_exec("DELETE FROM stock WHERE count > ?", [45])"#]);
    let (plan, shown) = preview(&shop);
    assert!(shown.contains("?1 = 45") && shown.contains("1 row changes"), "{shown}");
    database.execute(&["UPDATE stock SET count = 50"]);
    assert_commit_ends(&shop, &plan, 4);
    assert_eq!(database.stock(), "100");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_transaction_is_one_step_in_which_a_new_id_may_differ() {
    let database = Database::new();
    let lines = [
        r#"let id be sql("INSERT INTO orders (item) VALUES ('rye') RETURNING id")[0].id"#,
        r#"assert_eq(length(sql("TABLE orders")), 1)"#,
        r#"sql_exec("INSERT INTO lines VALUES (?)", [id])"#,
    ];
    let shop = transaction(&database, &lines);
    let (plan, shown) = preview(&shop);
    assert_eq!(shown.matches("1 row changes").count(), 2, "{shown}");
    assert_commit_ends(&shop, &plan, 0);
    assert_eq!(database.cell("SELECT order_id FROM lines"), "2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_locking_query_read_must_stay_the_same() {
    let database = Database::new();
    let lines = [
        r#"let left be sql("SELECT count FROM stock WHERE item = 'rye' FOR UPDATE")[0].count"#,
        r#"sql_exec("UPDATE stock SET count = ? WHERE item = 'tea'", [left])"#,
    ];
    let shop = transaction(&database, &lines);
    let (plan, _) = preview(&shop);
    database.execute(&["UPDATE stock SET count = 1 WHERE item = 'rye'"]);
    assert_commit_ends(&shop, &plan, 4);
    assert_commit_ends(&shop, &preview(&shop).0, 0);
    assert_eq!(database.stock(), "2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_could_not_be_committed_is_no_step_and_what_cannot_be_tried_has_no_count() {
    let database = Database::new();
    let broken = transaction(&database, &[r#"sql_exec("INSERT INTO lines VALUES (7)")"#]);
    assert_fails(broken.tools(&["call", "tool", "--preview"]), 1, "violates foreign key");

    for statement in ["VACUUM stock", "CREATE INDEX CONCURRENTLY by_count ON stock (count)"] {
        let shop = database.shop(WRITER, "", &[&format!("give sql_exec({statement:?})")]);
        let (plan, shown) = preview(&shop);
        assert!(shown.contains("not counted"), "{shown}");
        assert_commit_ends(&shop, &plan, 0);
    }
    assert_eq!(database.cell("SELECT to_regclass('by_count')"), "by_count");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_password_is_in_no_output_log_plan_or_manifest() {
    let database = Database::new();
    let header = format!("require db(\"{}\")\nrequire secret(\"URL\")", database.0);
    let shop =
        database.shop(&header, "", &[r#"sql("SELECT sell_out()")"#, r#"give sql("SELECT 1 / 0")"#]);
    let (plan, shown) = preview(&shop);
    let commit = shop.tools(&["commit", &plan, "--yes"]);
    let manifest = shop.0.run(&["manifest", ".lampson/tools/tool.syn"]).unwrap();
    let log = shop.tools(&["audit", "--json"]);
    let reduced =
        format!("postgres://127.0.0.1:{}{}", database.0.port().unwrap(), database.0.path());
    for text in [shown, format!("{commit:?}"), format!("{manifest:?}"), format!("{log:?}")] {
        assert!(text.contains(&reduced) && !text.contains(database.password()), "{text}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_calls_of_one_user_take_turns() {
    let database = Database::new();
    let body = [
        r#"let left be sql("SELECT count, pg_sleep(0.1) FROM stock WHERE item = 'rye'")[0].count"#,
        r#"give sql_exec("UPDATE stock SET count = ? WHERE item = 'rye'", [left - 1])"#,
    ];
    let shop = database.shop(WRITER, "", &body);
    let ctx = json!({"from": {"id": "c-ana"}}).to_string();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| printed(shop.tools(&["call", "tool", "--ctx", &ctx])));
        }
    });
    assert_eq!(database.stock(), "84");
}
