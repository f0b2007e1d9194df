//! What goes into the server, and what comes back.

use super::{Database, WRITER, assert_lines};

#[test]
#[ignore = "needs PostgreSQL"]
fn every_type_goes_in_and_comes_back() {
    let database = Database::new();
    database.execute(&["CREATE TYPE size AS ENUM ('s', 'l')", "CREATE DOMAIN note AS jsonb"]);
    let lines = r#"
task same(kind, value)
    let back be sql("SELECT ?::" + kind + " AS v", [value])[0].v
    assert_eq([kind, type_of(back), back], [kind, type_of(value), value])
same("int2", -32768)
same("int4", 2147483647)
same("int8", -9223372036854775807 - 1)
same("float4", 0.1)
same("float8", 0.1 + 0.2)
same("float8", float("-inf"))
same("bool", true)
same("bool", false)
same("text", "it's '; año 🥐 \\ ?")
same("text", "")
same("varchar", nothing)
same("bytea", bytes([0, 92, 255]))
same("numeric", decimal("-12345678901234567890.120"))
same("json", {"a": [1, 2.5, nothing], "ñ": {"b": true}})
same("jsonb", [1, "two", {"big": 100000000000000000000000}])
same("note", {"a": 1})
same("int4[]", [[1, nothing], [3, 4]])
same("int8[]", [])
same("text[]", ["NULL", nothing, "", "a,\"}\\ b"])
same("bytea[]", [bytes([1, 92])])
same("numeric[]", [decimal("1.50")])
same("jsonb[]", [{"a": "\""}, [1]])
same("size[]", ["s", "l"])
same("box[]", ["(1,1),(0,0)", "(2,2),(0,0)"])
same("date", "2026-01-02")
same("timestamp", "2026-01-02 03:04:05.250")
same("timestamp[]", ["2026-01-02 03:04:05"])
same("timestamptz", "2026-01-02T01:04:05+00:00")
same("uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
same("inet", "10.0.0.0/8")
same("interval", "1 day 02:00:00")
same("size", "l")
print(sql("SELECT ?::numeric AS v", [decimal("1.50")])[0].v)"#;
    assert_eq!(database.print(WRITER, lines), "1.50");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn times_go_in_as_values_and_come_back_in_utc_whatever_the_zone() {
    let lines = r#"
sql_exec("SET TIME ZONE 'Asia/Kolkata'")
let noon be datetime("2026-07-01T12:00:00.5", "Europe/Madrid")
let gap be datetime("2026-07-01T00:00:00Z") - datetime("2026-07-01T01:30:00Z")
print(join(values(sql("SELECT ?::timestamptz a, ?::date b, ?::interval c", [noon, date("2026-01-02"), gap])[0]), " "))"#;
    let wanted = "2026-07-01T10:00:00.500+00:00 2026-01-02 -01:30:00";
    assert_eq!(Database::new().print(WRITER, lines), wanted);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_server_checks_each_value_and_is_sent_no_secret() {
    let lines = r#"
each count in [70000, 2.5, "many", secret("URL"), [secret("URL")], bytes([1]), 14 / 2]
    attempt(() => sql_exec("UPDATE stock SET count = ?", [count]))"#;
    let database = Database::new();
    let wanted = [
        "out of range for type smallint",
        "invalid input syntax",
        "invalid input syntax",
        "parameter 1 cannot be a secret",
        "secret(URL) is never written",
        "must be bytea",
        "ok",
    ];
    assert_lines(&database.print(WRITER, lines), &wanted);
    assert_eq!(database.stock(), "14");
}
