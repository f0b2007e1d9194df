//! What the system user does in the console.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "it edits the store")]

use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use super::Bakery;
use super::browser::{Browser, LinkedConsole, field};

#[test]
fn a_form_approves_only_the_digest_that_it_was_shown_with() {
    let bakery = Bakery::new();
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();
    bakery.edit_policy("['tim']", "['tim', 'tom']");
    let review = browser.page("/tools");
    assert!(review.contains("caller till gains the approvers tom"), "{review}");
    let approve = |review: &str| {
        browser.submit("/tools", "/tools/approve", &format!("digest={}", field(review, "digest")))
    };

    bakery.edit_policy("'tom'", "'eve'");
    assert_eq!(browser.submit("/tools", "/tools/approve", "").status, 409);
    let refused = approve(&review);
    assert_eq!((refused.status, bakery.shop.tools(&["status"]).status), (409, 1));
    assert_eq!((approve(&refused.body).status, bakery.shop.tools(&["status"]).status), (303, 0));
}

#[test]
fn a_plan_that_took_a_step_is_not_undone_and_one_of_writes_alone_is() {
    let bakery = Bakery::new();
    let committed = bakery.call("pay_and_note", "support", "c-ana", "a");
    assert_eq!(bakery.shop.tools(&["commit", &committed, "--yes"]).status, 0);
    let unattended = bakery.call("pay_and_note", "till", "c-ana", "b");
    let written = bakery.call("note", "till", "c-ana", "c");
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();
    let page_with_token = format!("/plans/{}", bakery.call("pay", "support", "c-ana", "d"));

    for (id, file, is_undone) in
        [(committed, "a", false), (unattended, "b", false), (written, "c", true)]
    {
        assert_eq!(browser.page(&format!("/plans/{id}")).contains(">Undo<"), is_undone, "{file}");
        let reply = browser.submit(&page_with_token, &format!("/plans/{id}/undo"), "");
        assert_eq!(reply.status, if is_undone { 303 } else { 403 });
        assert_eq!(bakery.shop.data(file).is_none(), is_undone);
    }
}

#[test]
fn the_export_has_the_lines_that_the_command_prints() {
    let bakery = Bakery::new();
    bakery.call("note", "support", "c-ana", "a");
    bakery.call("pay", "support", "c-ben", "b");
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();
    let export = |query: &str| -> Vec<Value> {
        let lines = browser.page(&format!("/audit/export{query}"));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let mut log = bakery.shop.log();
    assert_eq!(export(""), log);
    log.retain(|entry| entry["from"]["id"] == "c-ben");
    assert_eq!(export("?from=c-ben"), log);
}

#[test]
fn the_audit_page_comes_to_say_whether_the_chain_verifies() {
    let bakery = Bakery::new();
    bakery.call("note", "support", "c-ana", "a");
    let verdict = || {
        let console = LinkedConsole::start(&bakery.shop.0);
        verified_page(&console.enter())
    };
    assert!(verdict().contains("The log is intact"));

    let files = fs::read_dir(bakery.shop.0.path().with_file_name("state")).unwrap();
    let mut paths = files.map(|file| file.unwrap().path());
    let store = paths.find(|path| path.extension().is_some_and(|it| it == "sqlite")).unwrap();
    let edit = "UPDATE audit SET entry = replace(entry, 'c-ana', 'c-ben') WHERE seq = 2";
    rusqlite::Connection::open(store).unwrap().execute(edit, []).unwrap();
    assert!(verdict().contains("entry 2 was edited"));
}

fn verified_page(browser: &Browser) -> String {
    for _ in 0..2000 {
        let page = browser.page("/audit");
        if !page.contains("is being verified") {
            return page;
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("the chain was never verified");
}

#[test]
fn reach_marks_writes_what_widened_and_unguarded_routes() {
    let bakery = Bakery::new();
    let reader = "intent: \"Reads.\"\nrequire file.read(\"data/a\")\nrequire net(\"*.shop.example\")\n\
                  export task browse(url)\n    give [read_file(\"data/a\"), http_get(url)]\n";
    bakery.shop.0.write(".lampson/tools/browse.syn", reader).unwrap();
    bakery.edit_policy("users = ['*']\ntools = [", "users = ['*']\ntools = ['browse', ");
    let console = LinkedConsole::start(&bakery.shop.0);
    let browser = console.enter();
    let count =
        |class: &str| browser.page("/reach").matches(&format!("<g class=\"{class}\"")).count();
    assert_eq!(["link writes", "link widened unguarded", "dot widened"].map(count), [4, 2, 1]);

    bakery.edit_policy("mask =", "private = ['file.read=data/a']\nmask =");
    bakery.shop.approve();
    assert_eq!(["link writes", "link", "dot widened"].map(count), [4, 2, 0]);
}
