//! `private` and `trusted` in the review, in `tools permissions` and in `check`.

use serde_json::{Value, json};

use super::{GET, Office, READ_FILE, Tool};
use crate::mcp::client::{Client, LEGACY, output};
use crate::shop::parsed;

const BROWSE: Tool = ("browse", "require net", "give http_get(data).status");

fn set_policy(office: &Office, lines: &str) {
    office.put(
        "policy.toml",
        &format!("[callers.agent]\nusers = ['*']\ntools = ['orders', 'browse']\n{lines}"),
    );
}

fn office(lines: &str) -> Office {
    let office = Office::unapproved(&[READ_FILE, BROWSE]);
    set_policy(&office, lines);
    office.shop.approve();
    office
}

fn review(office: &Office) -> Value {
    parsed(&office.shop.tools(&["review", "--format", "json"]))
}

fn check(office: &Office) -> String {
    office.shop.0.run(&["check", ".lampson/tools"]).unwrap().stdout
}

#[test]
fn dropping_from_private_or_adding_to_trusted_is_a_widening() {
    let office = office(
        "private = ['file.read=data/a/*', 'net=crm.example']\ntrusted = ['net=*.post.example']",
    );
    for (private, trusted, widened) in [
        ("'file=data/**', 'net=crm.example', 'db=a.db'", "'net=eu.post.example'", json!([])),
        (
            "'file.read=data/a/b', 'net=crm.example'",
            "",
            json!(["caller agent no longer keeps file.read=data/a/* private"]),
        ),
        (
            "'file.read=data/a/*', 'net=crm.example'",
            "'file=out'",
            json!(["caller agent may send private data to file=out"]),
        ),
        ("'file.read=data/a/*', 'net'", "", json!(["caller agent may send private data to net"])),
    ] {
        set_policy(&office, &format!("private = [{private}]\ntrusted = [{trusted}]"));
        assert_eq!(review(&office)["widened"], widened);
    }
}

#[test]
fn a_baseline_records_both_keys() {
    let office = office("private = ['file.read=data/**']\ntrusted = ['net=post.example']");
    let folder = &office.shop.0;
    assert_eq!(folder.run(&["compile", ".lampson/tools", "-o", "approved"]).unwrap().status, 0);
    let status =
        || folder.run(&["check", ".lampson/tools", "--baseline", "approved"]).unwrap().status;
    assert_eq!(status(), 0);
    set_policy(&office, "private = ['file.read=data/**']\ntrusted = ['net']");
    assert_eq!(status(), 1);
}

#[test]
fn a_change_to_either_key_makes_a_plan_stale() {
    let tools = [READ_FILE, GET];
    let office = Office::unapproved(&tools);
    office.approve_policy("private = ['file=data/**']", &tools);
    office.assert_status("orders", "", "done");
    let plan = office.held("visit", "a");
    office.approve_policy("private = ['file=data/**']\ntrusted = ['net=post.example']", &tools);
    assert_eq!(office.commit(&plan).status, 4);
}

#[test]
fn a_route_is_a_note_with_its_remedy_until_it_is_guarded() {
    for (lines, is_guarded) in [
        ("", false),
        ("private = ['file=data/private/*']", false),
        ("private = ['file=data/**']", true),
    ] {
        let office = office(lines);
        let routes = json!([{"source": "file.read=data/**", "from": ["orders"], "to": ["browse"], "guarded": is_guarded}]);
        assert_eq!(review(&office)["routes"]["agent"], routes);
        assert_eq!(
            parsed(&office.shop.tools(&["permissions", "--as", "agent", "--json"]))["routes"],
            routes
        );

        let remedy = r#""file.read=data/**"]"#;
        let permissions = office.shop.tools(&["permissions", "--as", "agent"]).stdout;
        for shown in [office.shop.tools(&["review"]).stdout, permissions, check(&office)] {
            assert_eq!(
                shown.contains("unguarded") && shown.contains(remedy),
                !is_guarded,
                "{shown}"
            );
        }
    }
}

#[test]
fn there_is_no_route_without_both_of_its_ends() {
    for grants in ["['net']", "['file.read']"] {
        assert!(review(&office(&format!("grants = {grants}")))["routes"].is_null());
    }
    assert!(review(&Office::with(&[READ_FILE, GET]))["routes"].is_null());
}

#[test]
fn a_model_is_not_told_the_routes() {
    let office = office("");
    let mut agent = Client::connect(&office.shop, LEGACY, &["--as", "agent"]);
    let response = agent.call("permissions", json!({}));
    assert!(output(&response).contains("browse") && !output(&response).contains("routes"));
}

#[test]
fn trust_that_has_no_effect_is_a_slip_and_a_bad_item_is_an_error() {
    let office = office("private = ['file']\ntrusted = ['net=post.example']");
    assert_eq!(review(&office)["warnings"], json!([]));
    for (lines, finding) in [
        ("trusted = ['net=post.example']", "has `trusted` and no `private`"),
        ("private = ['file']\ntrusted = ['exec=cat']", "`exec=cat` in the `trusted`"),
        ("private = ['flie=data']", "invalid-policy"),
    ] {
        set_policy(&office, lines);
        assert!(check(&office).contains(finding), "{}", check(&office));
    }
}
