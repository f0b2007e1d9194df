//! The bakery's tutorial, followed as it is written.
//!
//! A `text` block after a command is exactly what that prints, apart from the values that differ from run to
//! run. A line of `...` stands for lines that the page leaves out.

use std::io::{BufRead, BufReader, Read, Write};

use regex::{Captures, Regex};
use serde_json::json;
use synsema_test_support::{Folder, Trap, repository_text, site_port, status_of};

use crate::console::browser::LinkedConsole;
use crate::documentation::{Block, assert_shown, blocks};
use crate::payments::{Payments, USUAL_ADDRESS};
use crate::pseudo_terminal;

const POLICY: &str = ".lampson/tools/policy.toml";
const TRACKER: &str = ".lampson/tools/track_parcel.syn";

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let bakery = bakery();
    let payments = Payments::start_for(&bakery, ".lampson/tools/refund.syn");
    let page = repository_text("examples/bakery/README.md").unwrap();
    let usual_port = USUAL_ADDRESS.trim_start_matches("127.0.0.1");
    let page = page.replace(usual_port, payments.address.trim_start_matches("127.0.0.1"));
    let policy = bakery.read(POLICY).unwrap();
    bakery.write(POLICY, policy.replace(USUAL_ADDRESS, &payments.address)).unwrap();
    let blocks = blocks(&page);

    let mut transcript = Transcript::default();
    let mut statuses = Vec::new();
    for Block { code, shown_output, .. } in blocks.iter().filter(|it| it.language == "sh") {
        // That service is already running, on a port that is free.
        if *code == "cargo run --example payments\n" {
            continue;
        }
        if *code == "synsema tools console\n" {
            transcript.assert_matches(shown_output.unwrap(), &open_console(&bakery));
            continue;
        }
        let (status, printed) = run(&bakery, &transcript.with_printed_ids(code));
        transcript.assert_matches(shown_output.unwrap_or_default(), &printed);
        statuses.push(status);
    }
    let (attempts, plans) = statuses.split_at(18);
    assert_eq!(attempts, [0, 0, 1, 2, 1, 0, 1, 1, 0, 4, 0, 0, 0, 0, 0, 5, 0, 0]);
    assert_eq!(plans, [5, 0, 0, 5, 0, 4, 5, 0, 5, 0, 0, 0, 5, 5]);

    let received = blocks.iter().find(|block| block.code.starts_with("GET /refunds")).unwrap();
    // The refund that waits in the console has read the earlier ones, after the page showed these.
    let mut requests = payments.requests();
    assert_eq!(requests.pop().unwrap(), "GET /refunds?order=P-101");
    transcript.assert_matches(received.code, &(requests.join("\n") + "\n"));
    let notes = ".lampson/tools/data/notes.jsonl";
    let original = repository_text(&format!("examples/bakery/{notes}")).unwrap();
    assert_eq!(bakery.read(notes).unwrap(), original);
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

/// Finds the two plans that wait there, and gives the line that a reader sees, with the page's own link.
fn open_console(bakery: &Folder) -> String {
    let console = LinkedConsole::start(bakery);
    let browser = console.enter();
    let inbox = browser.page("/");
    assert_eq!(inbox.matches("Expires").count(), 2);
    assert!(inbox.contains("squashed") && inbox.contains("Ring twice."), "{inbox}");
    assert!(browser.page("/reach").contains("read_page"));
    let link = Regex::new(r":\d+/enter\?secret=\S+").unwrap();
    link.replace(&console.line, ":41733/enter?secret=…").into_owned()
}

/// The status of a block of commands, and what a reader sees of it.
fn run(bakery: &Folder, code: &str) -> (i32, String) {
    let words: Vec<_> = code.split_whitespace().collect();
    if let ["synsema", "tools", "approve" | "commit" | "undo", ..] = words[..] {
        return answer_yes(bakery, &words[1..]);
    }
    let output = bakery.shell(code).unwrap();
    (output.status, output.stdout + &output.stderr)
}

/// Runs a command on a terminal, and answers its question.
fn answer_yes(bakery: &Folder, arguments: &[&str]) -> (i32, String) {
    let (mut child, terminal) = pseudo_terminal::start(bakery.command(arguments).unwrap()).unwrap();
    let mut reader = BufReader::new(&terminal);
    let mut screen = Vec::new();
    // An answer typed sooner would be echoed in the middle of the output.
    while !screen.ends_with(b"[y/N]") {
        let count = reader.read_until(b']', &mut screen).unwrap_or(0);
        assert_ne!(count, 0, "no question came:\n{}", String::from_utf8_lossy(&screen));
    }
    (&terminal).write_all(b"y\n").unwrap();
    // Linux ends the reading with an error once the command has closed the terminal.
    let _ = reader.read_to_end(&mut screen);
    (status_of(&mut child).unwrap(), String::from_utf8(screen).unwrap().replace("\r\n", "\n"))
}

/// The plan ids and idempotency keys of the page and of this run, each in the order of first appearance.
///
/// Where the page repeats one, the run must repeat its own. So the key that was shown is the key that is sent.
#[derive(Default)]
struct Transcript {
    shown_ids: Vec<String>,
    printed_ids: Vec<String>,
}

impl Transcript {
    fn with_printed_ids(&self, command: &str) -> String {
        let pairs = self.shown_ids.iter().zip(&self.printed_ids);
        pairs.fold(command.to_owned(), |command, (shown, printed)| command.replace(shown, printed))
    }

    #[track_caller]
    fn assert_matches(&mut self, shown: &str, printed: &str) {
        let shown = normalize(shown, &mut self.shown_ids);
        let printed = normalize(printed, &mut self.printed_ids);
        assert_shown(&shown, &printed);
    }
}

/// Numbers the ids and keys, and blanks the times and the name of the person.
fn normalize(text: &str, ids: &mut Vec<String>) -> String {
    let id = Regex::new(r"refund-[\w-]{22}|\b[0-9a-f]{12}\b").unwrap();
    let numbered = id.replace_all(text, |found: &Captures| {
        if !ids.iter().any(|id| *id == found[0]) {
            ids.push(found[0].to_owned());
        }
        format!("<id {}>", ids.iter().position(|id| *id == found[0]).unwrap())
    });
    let time_or_person = Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z|\buid:\S+").unwrap();
    time_or_person.replace_all(&numbered, "<varies>").into_owned()
}
