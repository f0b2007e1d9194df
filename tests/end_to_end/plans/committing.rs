//! When a plan may be committed.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these tests change what a plan rests on"
)]

use std::{fs, thread};

use serde_json::json;

use super::{FILES, bakery};
use crate::shop::{Shop, assert_fails};

#[test]
fn a_plan_commits_once() {
    let shop = bakery();
    let plan = shop.pending_plan();
    assert_fails(shop.tools(&["commit", &plan]), 4, "there is no terminal");
    shop.assert_refuses("commit", "f00", "there is no plan `f00`");
    assert_eq!(shop.data("menu").unwrap(), "rye");

    let done = json!({"status": "done", "output": null, "error": null, "log": "", "plan": plan});
    assert_eq!(shop.report(&format!("commit {plan} --yes"), 0), done);
    assert_eq!(shop.data("menu").unwrap(), "spelt");
    assert_eq!(shop.states(), ["committed"]);

    // Even with the file as it was, so that the plan is not stale.
    shop.put("menu", "rye");
    assert_eq!(shop.report(&format!("commit {plan} --yes"), 4)["status"], "refused");
    shop.assert_refuses("commit", &plan, "already committed");
}

#[test]
fn of_commits_that_race_one_wins() {
    let header = format!("{FILES}\nrequire spend(\"EUR\")");
    for line in [r#"write_file("data/menu", "rye")"#, r#"spend(1, "EUR", "flour")"#] {
        let mut shop = Shop::with(&header, "", &[line, "give 1"]);
        shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
        shop.put("menu", "rye");
        let plan = shop.pending_plan();
        let mut statuses = thread::scope(|scope| {
            let commit = || shop.decide("commit", &plan).status;
            [(); 6].map(|()| scope.spawn(commit)).map(|thread| thread.join().unwrap())
        });
        statuses.sort_unstable();
        assert_eq!(statuses, [0, 4, 4, 4, 4, 4], "{line}");
        assert_eq!(shop.log().iter().filter(|entry| entry["event"] == "change").count(), 1);
    }
}

#[test]
fn a_plan_is_stale_once_anything_that_it_read_or_wrote_has_changed() {
    for (look, edited, cause) in [
        ("1", "out", "data/out"),
        (r#"read_file("data/in/a")"#, "in/a", "data/in/a"),
        (r#"read_file("../../link")"#, "in/a", "link"),
        (r#"file_exists("data/in/absent")"#, "in/absent", "data/in/absent"),
        (r#"list_dir("data/in")"#, "in/b", "data/in"),
        (r#"grep("data/in", "x")"#, "in/a", "data/in/a"),
        (r#"grep("data/in", "x")"#, "in/deep/b", "data/in/deep"),
    ] {
        let body = [&format!("let seen be {look}"), r#"append_file("data/out", "!")"#, "give seen"];
        let shop = Shop::with("require file", "", &body);
        ["in/a", "in/deep/a", "out"].iter().for_each(|name| shop.put(name, "old"));
        // A link inside a toolbox would stop it.
        shop.0.link("link", ".lampson/tools/data/in/a").unwrap();
        let stale = shop.pending_plan();
        let before = shop.data(edited);
        shop.put(edited, "new");
        shop.assert_refuses("commit", &stale, &format!("{cause}` has changed"));

        match before {
            Some(content) => shop.put(edited, content),
            None => {
                fs::remove_file(shop.0.path().join(".lampson/tools/data").join(edited)).unwrap()
            }
        }
        shop.put("unrelated", "new");
        shop.assert_does("commit", &stale);
        assert_eq!(shop.data("out").unwrap(), "old!");
    }
}

#[test]
fn a_plan_is_refused_while_the_toolbox_is_not_approved() {
    let shop = bakery();
    let plan = shop.pending_plan();
    shop.0.write(".lampson/tools/README.md", "Be kind.").unwrap();
    shop.assert_refuses("commit", &plan, "`README.md` is new");
    shop.approve();

    shop.tools(&["revoke"]);
    shop.assert_refuses("commit", &plan, "no approval");
    shop.approve();
    shop.assert_does("commit", &plan);
}

#[test]
fn a_plan_expires_after_a_day_and_is_forgotten_after_thirty() {
    let shop = bakery();
    let age = |plan: &str, minutes: i64| {
        let files = fs::read_dir(shop.0.path().with_file_name("state")).unwrap();
        let mut files = files.map(|entry| entry.unwrap().path());
        let file = files.find(|it| it.extension().is_some_and(|it| it == "sqlite")).unwrap();
        let update = "UPDATE plans SET made = made - 60 * ? WHERE id = ?";
        rusqlite::Connection::open(file).unwrap().execute(update, (minutes, plan)).unwrap();
    };
    // With the same ctx, the second call would get the first one's plan.
    let old = shop.plan_of(r#"call tool --preview --ctx {"thread":1}"#, 5);
    let young = shop.pending_plan();
    age(&old, 24 * 60);
    age(&young, 23 * 60);
    shop.assert_refuses("commit", &old, "expired");
    shop.assert_does("commit", &young);
    assert_eq!(shop.states(), ["expired", "committed"]);
    age(&old, 30 * 24 * 60);
    shop.pending_plan();
    assert_eq!(shop.states(), ["committed", "pending"]);
}
