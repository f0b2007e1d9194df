//! The audit log and the write journal, as the commands show them.

#![expect(clippy::disallowed_methods, reason = "the tests damage stores and kill calls")]

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use synsema_test_support::{Folder, Output, Result};

use crate::shop::Shop;

const PAGES: usize = 12;
const LINES: usize = 200;

/// A project whose one approved tool writes its argument all over each of its pages.
fn approved() -> Result<Folder> {
    let source = format!(
        r#"intent: "Stamps every page."
require file.write("pages/*")

export task stamp(mark)
    let lines be []
    each _line in range({LINES})
        set lines to append(lines, mark + "\n")
    each page in range({PAGES})
        write_file("pages/" + text(page), join(lines, ""))
    give "stamped"
"#
    );
    Ok(Shop::approved(Folder::holding(&[(".lampson/tools/stamp.syn", &source)])?).0)
}

fn stamp(mark: &str) -> [String; 5] {
    let arguments = serde_json::json!({"mark": mark}).to_string();
    ["tools", "call", "stamp", "--args", &arguments].map(String::from)
}

fn audit(folder: &Folder, flags: &[&str]) -> Result<Output> {
    folder.run(&[&["tools", "audit"], flags].concat())
}

fn store(folder: &Folder) -> Result<PathBuf> {
    let mut files =
        fs::read_dir(folder.path().with_file_name("state"))?.flatten().map(|it| it.path());
    Ok(files.find(|it| it.extension() == Some("sqlite".as_ref())).ok_or("no store")?)
}

/// The marks on the pages, each of which must be whole.
fn marks(folder: &Folder) -> Result<BTreeSet<String>> {
    let mark = |page| {
        let text = folder.read(&format!(".lampson/tools/pages/{page}"))?;
        let mark = text.lines().next().ok_or("an empty page")?;
        assert_eq!(text, format!("{mark}\n").repeat(LINES));
        Ok(mark.to_owned())
    };
    (0..PAGES).map(mark).collect()
}

#[test]
fn after_200_kills_every_file_is_whole_and_the_log_verifies() -> Result {
    // Most of a round is spent waiting, so four toolboxes share the kills.
    let toolboxes = [50; 4].map(|kills| thread::spawn(move || survives(kills)));
    toolboxes.into_iter().try_for_each(|it| it.join().map_err(|_| "an assertion failed")?)
}

fn survives(kills: usize) -> Result {
    let folder = approved()?;
    let start = Instant::now();
    assert_eq!(folder.run(&stamp("first"))?.stdout, "stamped\n");
    let mut reach = start.elapsed();
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    for round in 0..kills {
        let mark = format!("round {round}");
        let mut call = folder.command(&stamp(&mark))?.stdout(Stdio::null()).spawn()?;
        thread::sleep(reach.mul_f64(random.random_range(0.3..1.3)));
        call.kill()?;
        call.wait()?;
        // Pages may differ from each other until the next command, but none is ever torn.
        marks(&folder)?;
        let next = folder.run(&["tools", "status"])?;
        assert_eq!(next.status, 0, "{next:?}");
        let marks = marks(&folder)?;
        assert_eq!(marks.len(), 1, "{marks:?}");
        assert_eq!(fs::read_dir(folder.path().join(".lampson/tools/pages"))?.count(), PAGES);
        // This keeps the kills around the moment of writing, however fast the machine is.
        reach = reach.mul_f64(if marks.contains(&mark) { 0.9 } else { 1.1 });
    }
    assert_eq!(folder.run(&stamp("last"))?.status, 0);
    assert_eq!(marks(&folder)?, BTreeSet::from(["last".into()]));
    // Entries are only added, so a chain that any round had broken is broken still.
    let verified = audit(&folder, &["--verify"])?;
    assert_eq!(verified.status, 0, "{verified:?}");
    Ok(())
}

#[test]
fn entries_are_listed_one_a_line_and_stay_text() -> Result {
    let folder = approved()?;
    folder.run(&stamp("a\n\x1b[2J\u{202e}"))?;
    let lines = audit(&folder, &["--json"])?.stdout;
    let entries =
        lines.lines().map(serde_json::from_str).collect::<serde_json::Result<Vec<Value>>>()?;
    let mut kinds: Vec<_> = entries.iter().map(|entry| &entry["event"]).collect();
    assert_eq!(kinds.drain(..2).collect::<Vec<_>>(), ["approval", "call"]);
    assert_eq!(kinds.pop().ok_or("no entries")?, "outcome");

    let listing = audit(&folder, &[])?.stdout;
    assert_eq!(listing.lines().count(), entries.len());
    assert!(!(listing + &lines).contains(['\x1b', '\u{202e}']));

    let count = |flags| audit(&folder, flags).map(|it| it.stdout.lines().count());
    assert_eq!(count(&["--tool", "stamp", "--event", "change", "--since", "1day"])?, PAGES);
    assert_eq!(count(&["--since", "9000-01-01"])?, 0);
    assert_eq!(audit(&folder, &["--since", "lunch"])?.status, 2);
    assert_eq!(audit(&folder, &["--verify", "--last", "1"])?.status, 2);
    Ok(())
}

#[test]
fn verifying_finds_an_edit_and_with_a_hash_a_log_that_was_put_back() -> Result {
    let folder = approved()?;
    let store = store(&folder)?;
    let shorter = fs::read(&store)?;
    folder.run(&stamp("rye"))?;
    let verdict: Value = serde_json::from_str(&audit(&folder, &["--verify", "--json"])?.stdout)?;
    let expecting = ["--verify", "--expect", verdict["hash"].as_str().ok_or("no hash")?];
    assert_eq!(audit(&folder, &expecting)?.status, 0);

    let mut edited = fs::read(&store)?;
    let places: Vec<_> =
        (0..edited.len()).filter(|&at| edited[at..].starts_with(b"\"rye\"")).collect();
    places.into_iter().for_each(|at| edited[at + 1] = b'd');
    fs::write(&store, edited)?;
    let found = audit(&folder, &["--verify"])?;
    assert_eq!(
        (found.status, &*found.stdout),
        (1, "The log does not verify: entry 2 was edited\n")
    );

    fs::write(&store, shorter)?;
    assert_eq!(audit(&folder, &["--verify"])?.status, 0);
    assert_eq!(audit(&folder, &expecting)?.status, 1);
    Ok(())
}

#[test]
fn the_log_lists_the_deepest_argument_that_a_call_accepts() {
    let shop = Shop::with("", "value", &["give 1"]);
    let call =
        |depth| shop.call(&format!(r#"{{"value": {}{}}}"#, "[".repeat(depth), "]".repeat(depth)));
    assert_eq!([call(126).status, call(127).status], [0, 2]);
    let listed = shop.tools(&["audit", "--event", "call"]);
    assert!(listed.status == 0 && listed.stdout.contains(&"[".repeat(126)), "{listed:?}");
}
