//! What a person is shown of a way out, and what a commit of it allows.

use super::{GET, MARK, Office, POST, READ_FILE, Tool};
use crate::shop::parsed;

const EVERYTHING: &str = r#"require net("OUT")
require net("CARRIER")
require file("data/**")
require file.write("out/*")"#;

fn tool(body: &'static str) -> Tool {
    ("tool", EVERYTHING, body)
}

/// An office in which `ana` has read the orders.
fn holding(rights: &str, tool: Tool) -> Office {
    let office = Office::with_rights(rights, &[READ_FILE, tool]);
    office.assert_status("orders", "", "done");
    office
}

const UNATTENDED: &str = "unattended = TOOLS";

#[track_caller]
fn assert_commit_is_denied(office: &Office, plan: &str) {
    let report = parsed(&office.commit(plan));
    assert!(report["error"].as_str().is_some_and(|it| it.contains("not granted")), "{report}");
    assert_eq!(office.flow_entries().last().unwrap()["outcome"], "refused");
}

#[test]
fn the_plan_says_what_was_read_and_its_commit_sends_the_request_that_it_shows() {
    let office = holding("", GET);
    let plan = office.held("visit", MARK);
    let shown = office.shop.tools(&["plans", &plan]).stdout;
    let request = format!("GET {}/{MARK}", office.outside.url);
    for words in [r#"file_read("data/private/orders"), by orders at 20"#, &request] {
        assert!(shown.contains(words), "{shown}");
    }
    assert!(office.sent().is_empty());

    assert_eq!(parsed(&office.commit(&plan))["output"], 200);
    assert_eq!(office.sent(), [format!("GET /{MARK}")]);
}

#[test]
fn a_write_and_a_row_are_made_by_their_commits() {
    let save = tool("write_file(\"out/a\", data)\ngive 1");
    let office = holding(UNATTENDED, save);
    let plan = office.held("tool", MARK);
    assert!(!office.shop.0.has(".lampson/tools/out/a"));
    assert_eq!(office.commit(&plan).status, 0);
    assert_eq!(office.shop.0.read(".lampson/tools/out/a").unwrap(), MARK);

    let body =
        "db_open(\"out/a.db\")\ngive sql_exec(\"CREATE TABLE \" + data + \" (a)\").rows_affected";
    let office = holding(UNATTENDED, ("tool", r#"require db("out/a.db")"#, body));
    let plan = office.held("tool", MARK);
    assert!(!office.shop.0.has(".lampson/tools/out/a.db"));
    assert_eq!(office.commit(&plan).status, 0);
    assert!(office.shop.0.has(".lampson/tools/out/a.db"));
}

#[test]
fn a_commit_allows_no_later_way_out() {
    for later in [
        "http_post(\"http://OUT/a\", data)\ngive http_get(\"http://OUT/b\").status",
        "http_post(\"http://OUT/a\", data)\ngive http_post(\"http://OUT/a\", data).status",
        "http_post(\"http://OUT/a\", data)\nwrite_file(\"out/a\", data)\ngive 1",
    ] {
        let office = holding(UNATTENDED, tool(later));
        assert_commit_is_denied(&office, &office.held("tool", MARK));
        assert_eq!(office.sent(), ["POST /a"]);
        assert!(!office.shop.0.has(".lampson/tools/out/a"));
    }

    let to_trusted =
        "http_post(\"http://OUT/a\", data)\ngive http_post(\"http://CARRIER/\", data).status";
    let office = holding("", tool(to_trusted));
    assert_eq!(office.commit(&office.held("tool", MARK)).status, 0);
    assert_eq!(office.post.count("POST"), 1);
}

#[test]
fn a_committed_read_allows_no_change_that_would_have_waited() {
    let posts =
        "http_get(\"http://OUT/\" + data)\ngive http_post(\"http://CARRIER/\", data).status";
    let writes = "http_get(\"http://OUT/\" + data)\nwrite_file(\"data/notes\", data)\ngive 1";
    for body in [posts, writes] {
        let changes =
            |office: &Office| office.post.count("") + office.shop.data("notes").iter().len();
        let office = holding("", tool(body));
        assert_commit_is_denied(&office, &office.held("tool", MARK));
        assert_eq!(changes(&office), 0);

        let office = holding(UNATTENDED, tool(body));
        assert_eq!(office.commit(&office.held("tool", MARK)).status, 0);
        assert_eq!(changes(&office), 1);
    }
}

#[test]
fn a_request_in_reads_is_a_way_out_and_counts_as_a_read() {
    let body =
        "http_post(\"http://OUT/search\", data)\ngive http_post(\"http://CARRIER/\", data).status";
    let office = holding("[tools.tool]\nreads = ['POST OUT/search']", tool(body));
    assert_commit_is_denied(&office, &office.held("tool", MARK));
    assert_eq!(office.sent(), ["POST /search"]);
    assert_eq!(office.post.count(""), 0);
}

#[test]
fn a_way_out_after_a_step_that_was_taken_is_denied() {
    let body = "http_post(\"http://CARRIER/\", data)\ntry\n    http_get(\"http://OUT/\" + data)\nrecover fault\n    print(fault)\ngive 1";
    let office = holding(UNATTENDED, tool(body));
    office.assert_status("tool", MARK, "failed");
    assert!(office.sent().is_empty());
    assert_eq!(office.post.count("POST"), 1);
}

#[test]
fn a_transaction_that_has_leave_loses_it_at_a_private_read() {
    let header =
        "require net(\"CARRIER\")\nrequire file.read(\"data/**\")\nrequire db(\"out/a.db\")";
    let body = r#"db_open("out/a.db")
sql_exec("CREATE TABLE IF NOT EXISTS notes (text)")
task both()
    sql_exec("INSERT INTO notes VALUES ('first')")
    sql_exec("INSERT INTO notes VALUES (?)", [read_file("data/" + data)])
sql_transaction(both)
give 1"#;
    let office = Office::with(&[("tool", header, body)]);
    office.assert_status("tool", "public/menu", "done");
    office.assert_status("tool", "private/orders", "failed");
    let found =
        office.shop.0.shell("cat .lampson/tools/out/* | grep -aoE 'rye|marked'").unwrap().stdout;
    assert!(found.contains("rye") && !found.contains(MARK), "{found}");
}

#[test]
fn a_commit_repeats_the_requests_that_came_before_the_private_read() {
    let body = "http_get(\"http://OUT/\" + data)\ngive http_get(\"http://OUT/\" + read_file(\"data/private/orders\")).status";
    let office = Office::with(&[tool(body)]);
    assert_eq!(office.commit(&office.held("tool", "a")).status, 0);
    assert_eq!(office.sent(), ["GET /a", "GET /a", "GET /marked"]);
}

#[test]
fn a_way_out_is_held_to_what_was_shown_even_if_its_tool_commits_afresh() {
    let body = r#"give http_post("http://OUT/", read_file("data/private/orders")).status"#;
    let office = holding("[tools.tool]\ncommit = 'afresh'", tool(body));
    let plan = office.held("tool", "");
    office.put("data/private/orders", "more");
    assert_eq!(office.commit(&plan).status, 4);
    assert!(office.sent().is_empty());
    assert_eq!(office.commit(&office.held("tool", "")).status, 0);
}

#[test]
fn what_a_commit_reads_counts_for_its_conversation() {
    let body = "http_post(\"http://CARRIER/\", data)\ngive read_file(\"data/private/orders\")";
    let office = Office::with_rights("", &[tool(body), GET]);
    let plan = office.held("tool", "a");
    office.assert_status("visit", "a", "done");
    assert_eq!(office.commit(&plan).status, 0);
    office.held("visit", MARK);
}

#[test]
fn a_plan_from_before_the_read_is_not_given_for_the_same_call_after_it() {
    let office = Office::with_rights("", &[READ_FILE, POST]);
    let before = office.held("post", "a");
    office.assert_status("orders", "", "done");
    let after = office.held("post", "a");
    assert_ne!(before, after);
    assert_eq!(office.held("post", "a"), after);
}
