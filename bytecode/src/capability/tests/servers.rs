//! Databases on a PostgreSQL server.

use super::*;

fn server(rest: &str) -> Use {
    Use::database(&format!("postgresql://{rest}"), &anchors())
}

#[test]
fn the_host_and_the_database_are_matched_apart() {
    let covered = ["ana:pw@A.example:1/shop?sslmode=require", "a.b.example/sh%6fp"];
    let denied = ["evil.test/a.example/shop", "a.example/Shop", "a.example/shops", "a.example"];
    judge("db=postgres://*.example/shop", server, &covered, &denied);
    judge("db=postgres://*", server, &["a.example/shop"], &[]);
    judge("db=postgres://a.example/shop", server, &[], &["*/shop", "a.example/*"]);
    judge("db=postgres://[::1]/shop", server, &["[0::1]:1/shop"], &["[::2]/shop"]);
}

#[test]
fn a_port_counts_if_the_grant_writes_one() {
    judge("db=postgres://a:5432/shop", server, &["a/shop", "a:5432/shop"], &["a:6432/shop"]);
    judge("db=postgres://a:6432/shop", server, &["a:6432/shop"], &["a/shop"]);
    compare("db=postgres://a:5432/shop", &[], &["db=postgres://a/shop"]);
}

#[test]
fn db_covers_db_read_and_not_the_reverse() {
    compare("db=postgres://a/*", &["db.read=postgres://a/shop"], &["db.read=postgres://b/shop"]);
    compare("db.read=data/*", &["db_read=data/a.db"], &["db=data/a.db", "file.read=data/a.db"]);
}

#[test]
fn only_a_grant_that_names_the_server_reaches_a_private_address() {
    let address = "10.0.0.7".parse().unwrap();
    let names = |item| grant(item).names_server(&server("db.example/shop"), address);
    assert!(names("db=postgres://db.example/*") && names("db=postgres://10.0.0.7/shop"));
    for item in
        ["db", "db=*", "db=postgres://*.example/*", "db=postgres://db.example/a", "net=10.0.0.7"]
    {
        assert!(!names(item), "{item}");
    }
    assert!(!grant("db=postgres://10.0.0.7/*").names(&Endpoint::new("a.example", None), address));
    assert!(!grant("db=postgres://10.0.0.7/shop").is_within(&[grant("db=postgres://*/*")]));
}
