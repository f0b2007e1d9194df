//! A store that version 0.1.0 wrote, used by this version. `tests/stored/store/make` shows what
//! was done to it.
#![expect(clippy::disallowed_methods, reason = "these tests copy a store and examine the disk")]

mod relocation;

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use synsema_test_support::{Folder, Output, repository_path, repository_text, site_port};

use crate::pseudo_terminal;
use crate::shop::{Shop, assert_fails, parsed};

const SAMPLE: &str = "tests/stored/store";
const TOOLBOX: &str = ".lampson/tools";

/// The sample's toolbox and store, as if they had been written just now.
pub(crate) fn sample() -> Shop {
    sample_of_age(Duration::ZERO)
}

fn sample_of_age(age: Duration) -> Shop {
    let sample = repository_path(SAMPLE);
    let mut folder = Folder::new().unwrap();
    let toolbox = folder.path().join(TOOLBOX);
    copy_folder(&sample.join("tools"), &toolbox);

    let state = folder.path().with_file_name("state");
    relocation::install(&sample.join("store.sqlite"), &state, &toolbox, age);
    folder.set_variable("SYNSEMA_STATE_DIR", state.to_str().unwrap());
    Shop(folder)
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let source = entry.unwrap().path();
        let copy = to.join(source.file_name().unwrap());
        if source.is_dir() {
            copy_folder(&source, &copy);
        } else {
            fs::write(copy, fs::read(source).unwrap()).unwrap();
        }
    }
}

fn data_path(shop: &Shop, name: &str) -> PathBuf {
    shop.0.path().join(TOOLBOX).join("data").join(name)
}

fn plans(shop: &Shop) -> Vec<Value> {
    let report = parsed(&shop.tools(&["plans", "--json"]));
    report["plans"].as_array().unwrap().clone()
}

/// The id of the oldest plan of this tool that is in this state.
#[track_caller]
fn plan_id(shop: &Shop, tool: &str, state: &str) -> String {
    let plans = plans(shop);
    let plan = plans.iter().find(|plan| plan["tool"] == tool && plan["state"] == state);
    plan.unwrap()["id"].as_str().unwrap().to_owned()
}

/// Commits or undoes a plan, and gives the report.
#[track_caller]
fn decide(shop: &Shop, verb: &str, plan: &str) -> Value {
    let output = shop.tools(&[verb, plan, "--yes", "--json"]);
    assert_eq!(output.status, 0, "{output:?}");
    parsed(&output)
}

/// Commits the pending plan of a tool, and gives the tool's result.
#[track_caller]
fn commit(shop: &Shop, tool: &str) -> Value {
    let plan = plan_id(shop, tool, "pending");
    let report = decide(shop, "commit", &plan);
    assert_eq!(plan_id(shop, tool, "committed"), plan);
    report["output"].clone()
}

/// What `tools approve` shows a person, up to its question.
fn review(shop: &Shop) -> String {
    let command = shop.0.command(&["tools", "approve"]).unwrap();
    let (mut child, mut terminal) = pseudo_terminal::start(command).unwrap();
    let mut shown = Vec::new();
    while !shown.ends_with(b"[y/N]") {
        let mut byte = [0];
        terminal.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    child.kill().unwrap();
    child.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

fn verify_log(shop: &Shop) -> Output {
    let last_hash = repository_text(&format!("{SAMPLE}/last_hash")).unwrap();
    shop.tools(&["audit", "--verify", "--expect", last_hash.trim()])
}

#[test]
fn the_log_has_every_kind_of_entry_and_goes_on_from_its_last_hash() {
    let shop = sample();
    let verdict = verify_log(&shop);
    assert_eq!(verdict.status, 0, "{verdict:?}");

    // The last entry is not the sample's: it tells of the journal that was just finished.
    let mut log = shop.log();
    log.pop();
    let events: BTreeSet<_> = log.iter().map(|entry| entry["event"].as_str().unwrap()).collect();
    let kinds = "approval revocation refusal call arguments use denial change outcome commit undo \
                 recovery";
    assert_eq!(events, kinds.split(' ').collect());

    commit(&shop, "rework");
    assert_eq!(verify_log(&shop).status, 0);
}

#[test]
fn the_approval_stands_with_its_policy_and_its_sources() {
    let shop = sample();
    let call = || shop.tools(&["call", "card", "--as", "clerk", "--json"]);
    assert_eq!(parsed(&call())["output"], json!({"name": "Ana", "card": "***"}));

    let path = format!("{TOOLBOX}/card.syn");
    let edited = shop.0.read(&path).unwrap().replace("Ana", "Ben");
    shop.0.write(&path, edited).unwrap();
    assert_eq!(call().status, 4);
    // Only the store still has the line that was approved.
    let review = review(&shop);
    assert!(review.contains(r#"give {"name": "Ana""#), "{review}");
}

#[test]
fn the_plans_are_listed_in_order() {
    let summary = |plan: &Value| {
        json!([plan["state"], plan["tool"], plan["caller"], plan["step"]["summary"]]).to_string()
    };
    let listed: Vec<_> = plans(&sample()).iter().map(summary).collect();
    let expected = [
        r#"["undone","publish","uid:0",null]"#,
        r#"["committed","publish","clerk",null]"#,
        r#"["applied","rework","clerk",null]"#,
        r#"["applied","unlink","clerk",null]"#,
        r#"["pending","rework","clerk",null]"#,
        r#"["pending","file_away","clerk",null]"#,
        r#"["pending","order","clerk","POST 127.0.0.1"]"#,
        r#"["pending","restock","clerk","sql data/stock.db"]"#,
        r#"["pending","notify","clerk","run echo"]"#,
        r#"["pending","pay","clerk","spend 4 EUR"]"#,
        r#"["applied","publish","clerk",null]"#,
        r#"["applied","publish","clerk",null]"#,
    ];
    assert_eq!(listed, expected);
}

#[test]
fn the_applied_plan_undoes() {
    let shop = sample();
    decide(&shop, "undo", &plan_id(&shop, "rework", "applied"));
    assert_eq!(shop.data("applied/menu").unwrap(), "rye\n");
    assert_eq!(shop.data("applied/diary").unwrap(), "Monday\n");
    assert_eq!(shop.data("applied/old/bun").unwrap(), "stale\n");
    assert!(!data_path(&shop, "applied/new").exists());
    let bun = fs::metadata(data_path(&shop, "applied/old/bun")).unwrap();
    assert_eq!(bun.permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_removal_of_a_link_outside_the_toolbox_undoes() {
    let shop = sample();
    decide(&shop, "undo", &plan_id(&shop, "unlink", "applied"));
    let link = shop.0.path().join(TOOLBOX).with_file_name("shortcut");
    assert_eq!(fs::read_link(link).unwrap(), Path::new("nowhere"));
}

#[test]
fn the_committed_plan_undoes_and_the_undone_plan_stays_undone() {
    let shop = sample();
    let undone = plan_id(&shop, "publish", "undone");
    assert_fails(shop.tools(&["undo", &undone, "--yes"]), 4, "has been undone");

    let committed = plan_id(&shop, "publish", "committed");
    assert_fails(shop.tools(&["commit", &committed, "--yes"]), 4, "already committed");
    assert_eq!(shop.data("committed/one").unwrap(), "one\n");
    decide(&shop, "undo", &committed);
    assert!(!data_path(&shop, "committed").exists());
}

#[test]
fn the_pending_file_writes_commit() {
    let shop = sample();
    commit(&shop, "rework");
    assert_eq!(shop.data("pending/menu").unwrap(), "rye\nspelt\n");
    assert_eq!(shop.data("pending/diary").unwrap(), "Monday\nTuesday\n");
    assert_eq!(shop.data("pending/new/cake").unwrap(), "fig\n");
    assert!(!data_path(&shop, "pending/old").exists());
}

#[test]
fn a_pending_plan_is_stale_once_what_it_read_has_changed() {
    // A file that was read, a folder that was listed, and a database.
    for (tool, edited) in
        [("rework", "pending/menu"), ("rework", "pending/more"), ("restock", "stock.db-wal")]
    {
        let shop = sample();
        let plan = plan_id(&shop, tool, "pending");
        fs::write(data_path(&shop, edited), "oat\n").unwrap();
        assert_fails(shop.tools(&["commit", &plan, "--yes"]), 4, "the plan is stale");
    }
}

#[test]
fn a_pending_plan_expires_after_a_day() {
    let shop = sample_of_age(Duration::from_hours(25));
    let plan = plan_id(&shop, "rework", "expired");
    assert_fails(shop.tools(&["commit", &plan, "--yes"]), 4, "expired");
}

#[test]
fn the_pending_path_that_holds_a_secret_commits_and_stays_out_of_the_log() {
    let shop = sample();
    commit(&shop, "file_away");
    assert_eq!(shop.data("hunter2/note").unwrap(), "filed\n");
    assert_eq!(shop.log().pop().unwrap()["event"], "change");
    assert!(!shop.tools(&["audit", "--json"]).stdout.contains("hunter2"));
}

#[test]
fn the_pending_request_commits() {
    let mut shop = sample();
    shop.0.set_variable("MILL_URL", &format!("http://127.0.0.1:{}/echo", site_port().unwrap()));
    // The tool gives the body that the server says it was sent.
    assert_eq!(commit(&shop, "order"), "rye");
    assert_eq!(shop.data("ordered").unwrap(), "rye");
}

#[test]
fn the_pending_sql_write_commits() {
    assert_eq!(commit(&sample(), "restock"), 7);
}

#[test]
fn the_pending_command_commits() {
    assert_eq!(commit(&sample(), "notify"), "ready\n");
}

#[test]
fn the_pending_spend_commits() {
    assert_eq!(commit(&sample(), "pay"), "paid");
}

#[test]
fn the_unfinished_journal_is_finished_and_can_be_undone() {
    let shop = sample();
    let entries = || fs::read_dir(data_path(&shop, "killed")).unwrap().count();
    // The kill left the first page, and a temporary file for the second.
    assert_eq!(shop.data("killed/two"), None);
    assert_eq!(entries(), 2);

    let recovery = shop.log().pop().unwrap();
    assert_eq!(recovery["event"], "recovery");
    assert_eq!(recovery["skipped"], json!([]));
    assert_eq!(recovery["error"], Value::Null);
    for page in ["one", "two", "three"] {
        assert_eq!(shop.data(&format!("killed/{page}")).unwrap(), format!("{page}\n"));
    }
    assert_eq!(entries(), 3);

    decide(&shop, "undo", recovery["plan"].as_str().unwrap());
    assert!(!data_path(&shop, "killed").exists());
}
