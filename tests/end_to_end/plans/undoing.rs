//! What an undo restores, and what it will not overwrite.
#![expect(clippy::disallowed_methods, reason = "these tests compare bytes and permissions")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{FILES, bakery};
use crate::shop::{Shop, assert_fails};

#[test]
fn an_undo_restores_the_exact_bytes_of_changed_new_and_deleted_files() {
    const ODD: &[u8] = b"\xef\xbb\xbfone\r\n\xff\0";
    let body = [
        r#"write_file("data/changed", "two")"#,
        r#"append_file("data/longer", "two")"#,
        r#"write_file("data/new/deep/a", "two")"#,
        r#"delete_file("data/old/deleted")"#,
        r#"delete_dir("data/old")"#,
        "give 1",
    ];
    let shop = Shop::with(FILES, "", &body);
    let names = ["changed", "longer", "old/deleted"];
    let data = shop.0.path().join(".lampson/tools/data");
    for name in names {
        shop.put(name, ODD);
        fs::set_permissions(data.join(name), Permissions::from_mode(0o640)).unwrap();
    }
    let assert_undoes = |plan: &str| {
        assert!(data.join("new").exists() && !data.join("old").exists());
        shop.assert_does("undo", plan);
        for path in names.map(|name| data.join(name)) {
            assert_eq!(fs::read(&path).unwrap(), ODD);
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
        assert!(!data.join("new").exists());
        shop.assert_refuses("undo", plan, "has been undone");
        shop.assert_refuses("commit", plan, "has been undone");
    };
    let plan = shop.pending_plan();
    shop.assert_refuses("undo", &plan, "still pending");
    shop.assert_does("commit", &plan);
    assert_undoes(&plan);
    assert_undoes(&shop.plan_of("call tool", 0));
}

#[test]
fn an_undo_refuses_to_overwrite_a_later_edit() {
    let body = [r#"append_file("data/log", "+")"#, r#"write_file("data/new", "1")"#, "give 1"];
    let shop = Shop::with(FILES, "", &body);
    shop.put("log", "-");
    let plan = shop.plan_of("call tool", 0);
    for (name, edit, left) in [("log", "-++", "-+"), ("log", "-?", "-+"), ("new", "2", "1")] {
        shop.put(name, edit);
        shop.assert_refuses("undo", &plan, &format!("data/{name} has been changed since"));
        assert_eq!(shop.data(name).unwrap(), edit);
        shop.put(name, left);
    }
    assert_eq!(shop.states(), ["applied"]);
    shop.assert_does("undo", &plan);
    assert_eq!((shop.data("log").unwrap(), shop.data("new")), ("-".into(), None));
}

#[test]
fn an_undo_keeps_a_folder_that_others_have_filled() {
    let shop = Shop::with(FILES, "", &[r#"write_file("data/notes/a", "1")"#, "give 1"]);
    let plan = shop.plan_of("call tool", 0);
    shop.put("notes/b", "2");
    shop.assert_does("undo", &plan);
    assert_eq!((shop.data("notes/a"), shop.data("notes/b")), (None, Some("2".into())));
}

#[test]
fn the_writes_around_a_step_are_one_plan_even_if_the_call_fails() {
    let body = [
        r#"write_file("data/menu", "spelt")"#,
        r#"run("true", [])"#,
        r#"append_file("data/menu", " and oat")"#,
        r#"raise "too late""#,
    ];
    let shop = Shop::with(&format!("{FILES}\nrequire exec(\"true\")"), "", &body);
    shop.put("menu", "rye");
    let plan = shop.plan_of("call tool", 1);
    assert_eq!(shop.data("menu").unwrap(), "spelt and oat");
    shop.assert_does("undo", &plan);
    assert_eq!(shop.data("menu").unwrap(), "rye");
}

#[test]
fn an_undo_needs_a_yes_and_no_approval() {
    let shop = bakery();
    let plan = shop.plan_of("call tool", 0);
    shop.tools(&["revoke"]);
    assert_fails(shop.tools(&["undo", &plan]), 4, "there is no terminal");
    assert!(shop.decide("undo", &plan).stdout.contains("1 - spelt\n    1 + rye\n"));
    assert_eq!(shop.data("menu").unwrap(), "rye");
}
