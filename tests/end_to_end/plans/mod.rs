//! Previews, commits and undos, from the outside.

mod committing;
mod endings;
mod exactness;
mod fixtures;
mod interruptions;
mod kills;
mod modes;
mod parallel;
mod repeats;
mod requests;
mod served;
pub(crate) mod service;
mod sql;
mod turns;
mod undoing;

use serde_json::{Value, json};
use synsema_test_support::Output;

use crate::shop::{Shop, assert_fails};

const FILES: &str = "require file(\"data/**\")\nrequire file(\"data\")";

/// A shop whose tool replaces `data/menu`, which holds `rye`.
fn bakery() -> Shop {
    let shop = Shop::with(FILES, "", &[r#"write_file("data/menu", "spelt")"#, r#"give "saved""#]);
    shop.put("menu", "rye");
    shop
}

impl Shop {
    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        self.0.write(&format!(".lampson/tools/data/{name}"), content).unwrap();
    }

    /// The report of a `tools` command, whose words hold no blanks.
    #[track_caller]
    fn report(&self, command: &str, status: i32) -> Value {
        let output = self.tools(&Vec::from_iter(command.split(' ').chain(["--json"])));
        assert_eq!(output.status, status, "{output:?}");
        serde_json::from_str(&output.stdout).unwrap()
    }

    #[track_caller]
    fn plan_of(&self, command: &str, status: i32) -> String {
        self.report(command, status)["plan"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn pending_plan(&self) -> String {
        self.plan_of("call tool --preview", 5)
    }

    fn decide(&self, verb: &str, plan: &str) -> Output {
        self.tools(&[verb, plan, "--yes"])
    }

    #[track_caller]
    fn assert_does(&self, verb: &str, plan: &str) {
        let output = self.decide(verb, plan);
        assert_eq!(output.status, 0, "{output:?}");
    }

    #[track_caller]
    fn assert_refuses(&self, verb: &str, plan: &str, cause: &str) {
        assert_fails(self.decide(verb, plan), 4, cause);
    }

    fn states(&self) -> Vec<Value> {
        let plans = self.report("plans", 0);
        plans["plans"].as_array().unwrap().iter().map(|plan| plan["state"].clone()).collect()
    }
}

#[test]
fn the_caller_learns_the_id_and_the_paths_and_only_the_person_sees_the_diff() {
    let shop = bakery();
    let report = shop.report("call tool --preview", 5);
    let plan = report["plan"].as_str().unwrap();
    let told = format!(
        "Nothing has happened yet: plan {plan} waits for a person to commit it.\n\
         It would change data/menu"
    );
    let wanted =
        json!({"status": "pending", "output": told, "error": null, "log": "", "plan": plan});
    assert_eq!(report, wanted);
    assert_eq!(shop.data("menu").unwrap(), "rye");

    let shown = shop.tools(&["plans", plan]).stdout;
    assert!(shown.contains("--- data/menu (changed)\n    1 - rye\n    1 + spelt\n"), "{shown}");
    assert!(shop.tools(&["plans"]).stdout.starts_with(&format!("{plan}  pending")));
}

#[test]
fn a_preview_that_changes_nothing_is_done_and_one_that_fails_leaves_no_plan() {
    let body = ["when fails", r#"    write_file("data/a", "")"#, r#"    raise "no""#, "give 1"];
    let shop = Shop::with(FILES, "fails", &body);
    assert_eq!(shop.report(r#"call tool --preview --args {"fails":false}"#, 0)["output"], 1);
    assert_eq!(shop.report(r#"call tool --preview --args {"fails":true}"#, 1)["plan"], Value::Null);
    assert!(shop.states().is_empty());
}

#[test]
fn a_diff_cannot_steer_the_terminal() {
    let shop = Shop::with(FILES, "line", &[r#"write_file("data/a", line)"#, "give 1"]);
    let plan = shop.plan_of(r#"call tool --preview --args {"line":"\u001b[2J\u202e"}"#, 5);
    let shown = shop.tools(&["plans", &plan]).stdout;
    assert!(shown.contains("[2J") && !shown.contains(['\x1b', '\u{202e}']), "{shown}");
}

#[test]
fn a_plan_is_logged_from_its_call_to_its_undo() {
    let shop = bakery();
    let plan = shop.plan_of(r#"call tool --preview --ctx {"from":{"id":"c-ana"}}"#, 5);
    shop.assert_does("commit", &plan);
    shop.assert_does("undo", &plan);
    let log = Vec::from_iter(shop.log().into_iter().filter(|entry| entry["plan"] == plan));
    let events = Vec::from_iter(log.iter().map(|entry| &entry["event"]));
    assert_eq!(events, ["outcome", "commit", "change", "undo", "change"]);
    assert_eq!(log[0]["status"], "pending");
    assert!(log.iter().all(|it| it["from"]["id"] == "c-ana" && it["tool_hash"].is_string()));
    assert_eq!(shop.tools(&["audit", "--verify"]).status, 0);
}

#[test]
fn a_secret_in_a_path_stays_out_of_the_log_of_a_commit_and_an_undo() {
    let header = format!("{FILES}\nrequire secret(\"KEY\")\nrequire reveal(\"KEY\")");
    let body = [r#"write_file("data/" + reveal(secret("KEY")) + "/a", "")"#, "give 1"];
    let mut shop = Shop::with(&header, "", &body);
    shop.0.set_variable("KEY", "hunter2");
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    let plan = shop.pending_plan();
    shop.assert_does("commit", &plan);
    assert!(shop.data("hunter2/a").is_some());
    shop.assert_does("undo", &plan);
    assert!(!shop.tools(&["audit"]).stdout.contains("hunter2"));
}
