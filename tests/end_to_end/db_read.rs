//! `db.read` on SQLite, as a tool's grant and as a caller's.

use crate::shop::{Shop, assert_fails, assert_gives, parsed};

const BODY: &[&str] = &[r#"db_open("data/shop.db")"#, "give sql(query)"];
const READ: &str = r#"{"query": "SELECT count FROM stock"}"#;
const WRITE: &str = r#"{"query": "UPDATE stock SET count = 0"}"#;

/// Its database has a write-ahead log, which even a reader must make files for.
fn shop(header: &str, body: &[&str]) -> Shop {
    let shop = Shop::with(header, "query", body);
    let set_up = r#"require db("data/shop.db")
db_open("data/shop.db")
sql("PRAGMA journal_mode = WAL")
sql_exec("CREATE TABLE stock AS SELECT 4 AS count")"#;
    shop.0.write(".lampson/tools/data/keep", "").unwrap();
    shop.0.write("set_up.syn", set_up).unwrap();
    assert_eq!(
        shop.0.shell("cd .lampson/tools && synsema run ../../set_up.syn").unwrap().status,
        0
    );
    shop
}

#[test]
fn a_tool_with_db_read_opens_read_only() {
    let shop = shop(r#"require db.read("data/shop.db")"#, BODY);
    assert_fails(shop.call(WRITE), 1, "readonly database");
    assert_gives(shop.call(READ), r#"[{"count": 4}]"#);
    assert!(shop.log().iter().any(|entry| entry["capability"] == r#"db_read("data/shop.db")"#));
}

#[test]
fn a_caller_with_db_read_cannot_write_in_any_mode() {
    let shop = shop(r#"require db("data/shop.db")"#, BODY);
    let policy = r#"[callers]
asking = { tools = ["tool"], grants = ["db.read=data/*"] }
alone = { tools = ["tool"], grants = ["db.read=data/*"], unattended = ["tool"] }
owner = { tools = ["tool"], grants = ["db=data/*"], unattended = ["tool"] }"#;
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.approve();
    let call =
        |caller, arguments| shop.tools(&["call", "tool", "--as", caller, "--args", arguments]);
    for caller in ["asking", "alone"] {
        assert_fails(call(caller, WRITE), 1, "readonly database");
        assert_gives(call(caller, READ), r#"[{"count": 4}]"#);
    }
    assert_gives(call("owner", WRITE), "[]");

    let permissions = parsed(&shop.tools(&["permissions", "--as", "alone", "--json"]));
    assert!(permissions["tools"][0]["granted"].to_string().contains("db.read"), "{permissions}");
}

#[test]
fn a_block_with_db_read_cannot_write_through_a_connection_that_can() {
    let body = [
        r#"db_open("data/shop.db")"#,
        r#"sandbox under {"db.read": "data/*"}"#,
        "    sql(query)",
        r#"give sql("UPDATE stock SET count = count + 1 RETURNING count")"#,
    ];
    let shop = shop(r#"require db("data/shop.db")"#, &body);
    assert_fails(shop.call(WRITE), 1, "readonly database");
    assert_fails(shop.call(r#"{"query": "PRAGMA user_version = 7"}"#), 1, "readonly database");
    assert_gives(shop.call(READ), r#"[{"count": 5}]"#);
}
