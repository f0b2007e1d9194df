//! The bakery's tutorial, followed as it is written.

use serde_json::{Value, json};
use synsema_test_support::{Folder, Trap, repository_text, site_port};

use crate::documentation::{Block, blocks};

const TRACKER: &str = ".lampson/tools/track_parcel.syn";

#[test]
fn the_four_attempts_fail_as_the_tutorial_shows() {
    let bakery = bakery();
    let page = repository_text("examples/bakery/README.md").unwrap();
    let mut statuses = Vec::new();
    for Block { code, shown_output, .. } in blocks(&page).iter().filter(|it| it.language == "sh") {
        if *code == "synsema tools approve\n" {
            // This stands in for the reader, who answers on a terminal.
            bakery.approve().unwrap();
            continue;
        }
        let output = bakery.shell(code).unwrap();
        assert_eq!(output.stdout + &output.stderr, shown_output.unwrap_or_default(), "{code}");
        statuses.push(output.status);
    }
    assert_eq!(statuses, [0, 1, 2, 1, 0, 1, 1, 0, 0, 4, 0]);

    let refunds = bakery.read(".lampson/tools/data/refunds.json").unwrap();
    let paid = json!([{"order": "P-101", "cents": 380, "cause": "burnt"}]);
    assert_eq!(serde_json::from_str::<Value>(&refunds).unwrap(), paid);
    let next = bakery.shell("synsema tools audit --verify; synsema tools test").unwrap();
    assert_eq!(next.status, 0, "{next:#?}");
}

#[test]
fn a_look_alike_host_gets_no_connection() {
    let bakery = bakery();
    // Names under `.localhost` are loopback, so both hosts can be this test's own servers.
    let source = bakery.read(TRACKER).unwrap().replace("post.example", "post.localhost");
    bakery.write(TRACKER, source).unwrap();
    bakery.approve().unwrap();
    let track = |host: &str, port: u16| {
        let arguments = json!({"url": format!("http://{host}:{port}/json")}).to_string();
        bakery
            .run(&["tools", "call", "track_parcel", "--as", "support", "--args", &arguments])
            .unwrap()
    };

    let answered = track("tracking.post.localhost", site_port().unwrap());
    assert!(answered.stdout.contains("P-101"), "{answered:#?}");
    let trap = Trap::set().unwrap();
    let denied = track("tracking.post.localhost.parcels.localhost", trap.port());
    assert!(denied.stderr.contains("Capability not granted"), "{denied:#?}");
    assert!(!trap.is_sprung());
}

fn bakery() -> Folder {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/bakery", ".").unwrap();
    folder
}
