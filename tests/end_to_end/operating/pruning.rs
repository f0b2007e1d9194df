//! `tools prune` and `tools audit --follow`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{paying_folder, plan_from_the_command_line};
use crate::plans::service::Service;
use crate::shop::{Shop, assert_fails, assert_gives, parsed};

const LATER: &str = "2999-01-01";

#[test]
fn what_is_old_and_has_ended_goes_to_the_archive_and_the_rest_still_verifies() {
    let service = Service::start();
    let shop = Shop::approved(paying_folder(&service));
    let [rejected, pending] = ["one", "two"].map(|note| plan_from_the_command_line(&shop, note));
    assert_eq!(shop.tools(&["reject", &rejected]).status, 0);
    let log = shop.log();
    assert_gives(shop.tools(&["prune", "--before", "1h"]), "Removed 0 plans and 0 audit entries.");
    assert_fails(
        shop.tools(&["prune", "--before", LATER, "--archive", "none/a"]),
        1,
        "cannot write the archive",
    );
    assert_eq!(shop.log(), log);

    shop.0.write("archive.jsonl", "{}\n").unwrap();
    let pruned = shop.tools(&["prune", "--before", LATER, "--archive", "archive.jsonl", "--json"]);
    assert_eq!(parsed(&pruned), json!({"plans": 1, "entries": log.len()}));
    let archive = shop.0.read("archive.jsonl").unwrap();
    let mut lines: Vec<Value> =
        archive.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.pop().unwrap()["id"], rejected);
    assert_eq!(lines, [&[json!({})], &log[..]].concat());

    let last_hash = log.last().unwrap()["hash"].as_str().unwrap();
    let verdict = shop.tools(&["audit", "--verify", "--expect", last_hash]);
    let start = format!(
        "The log was pruned, and now starts at entry {}.\nThe log is intact",
        log.len() + 1
    );
    assert!(verdict.stdout.starts_with(&start), "{verdict:?}");
    assert_eq!(shop.tools(&["commit", &pending, "--yes"]).status, 0);
}

#[test]
fn following_prints_each_new_entry_that_passes_the_filter() {
    let shop = Shop::with("", "n", &["give n"]);
    for number in ["1", "2"] {
        shop.call(&format!(r#"{{"n": {number}}}"#));
    }
    let mut command = shop
        .0
        .command(&["tools", "audit", "--follow", "--json", "--event", "call", "--last", "1"])
        .unwrap();
    let mut follower = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    let mut next = || {
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["arguments"]["n"]
            .take()
    };

    let mut seen = vec![next()];
    for number in ["3", "4"] {
        shop.call(&format!(r#"{{"n": {number}}}"#));
    }
    seen.extend([next(), next()]);
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert_eq!(seen, [2, 3, 4]);
}
