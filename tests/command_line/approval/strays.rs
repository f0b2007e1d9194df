//! What editors, Macs, Kubernetes and busy tools leave in a folder stops nothing.

use std::fs;
use std::os::unix::fs::symlink;

use rusqlite::{Connection, params};
use serde_json::{Value, json};
use synsema_compiler::Digest;
use synsema_test_support::Result;

use super::{HELLO, Shop};

const APPLE_DOUBLE: &[u8] = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X";

#[test]
fn links_that_stay_inside_stop_nothing() -> Result {
    let shop = Shop::approved()?;
    let inside = shop.path("data/price.txt");
    for (path, target) in [
        (".#hello.syn", "ana@till.123:456"),
        ("data/latest", "price.txt"),
        ("data/whole", inside.to_str().ok_or("not UTF-8")?),
        ("data/up", ".."),
        ("data/loop", "loop"),
        ("notes.txt", "hello.syn"),
    ] {
        symlink(target, shop.path(path))?;
        shop.assert_runs()?;
    }
    Ok(())
}

#[test]
fn a_config_map_has_the_digest_of_the_plain_folder() -> Result {
    let shop = Shop::approved()?;
    let mount = "cd .lampson/tools; names=$(ls); mkdir ..2026_01; mv $names ..2026_01
        ln -s ..2026_01 ..data; for name in $names; do ln -s ..data/$name $name; done";
    assert_eq!(shop.folder.shell(mount)?.status, 0);
    shop.assert_runs()?;
    shop.write("..2025_12/hello.syn", "an older release")?;
    shop.assert_runs()?;
    shop.write("..2026_01/lib/tax.syn", "export let RATE be 2\n")?;
    shop.assert_stopped("`lib/tax.syn` is changed")
}

#[test]
fn a_linked_source_is_covered_under_the_links_name_alone() -> Result {
    let shop = Shop::new()?;
    fs::rename(shop.path("lib/tax.syn"), shop.path("lib/real.syn"))?;
    symlink("real.syn", shop.path("lib/tax.syn"))?;
    assert_eq!(shop.field("/digest")?, Shop::new()?.field("/digest")?);

    shop.write("..hidden/a.syn", "export let A be 1\n")?;
    for (module, state) in [("lib/tax", "new"), ("lib/real", "broken"), ("..hidden/a", "broken")] {
        let import = format!("use \"./{module}.syn\" as module\nexport task");
        shop.write("hello.syn", HELLO.replace("export task", &import))?;
        assert_eq!(shop.field("/tools/0/state")?, state, "{module}");
    }
    Ok(())
}

#[test]
fn no_tool_can_write_what_a_covered_link_leads_to() -> Result {
    let shop = Shop::new()?;
    let writer = "intent: \"Writes.\"\nrequire file(\"data/*\")\n\
        export task save(name)\n    write_file(`data/{name}`, \"\")\n    give 1\n";
    shop.write("save.syn", writer)?;
    fs::rename(shop.path("hello.syn"), shop.path("data/source"))?;
    for (path, target) in
        [("hello.syn", "data/hop"), ("data/hop", "source"), ("new.syn", "data/new")]
    {
        symlink(target, shop.path(path))?;
    }
    shop.approve("")?;
    for (name, status) in [("source", 1), ("hop", 1), ("new", 1), ("other", 0)] {
        let output = shop.run(&format!("tools call save --args {}", json!({"name": name})))?;
        assert_eq!(output.status, status, "{output:?}");
    }
    shop.assert_runs()
}

#[test]
fn a_macs_file_is_passed_over_only_if_it_has_the_magic_number() -> Result {
    let shop = Shop::approved()?;
    shop.write("._hello.syn", APPLE_DOUBLE)?;
    shop.assert_runs()?;
    shop.write("._hello.syn", HELLO)?;
    shop.assert_stopped("`._hello.syn` is new")
}

/// Adds a file to the folder and to its approval, as 0.1.0 would have covered it.
fn cover_as_released(shop: &Shop, path: &str, bytes: &[u8]) -> Result {
    shop.write(path, bytes)?;
    let mut stores = fs::read_dir(shop.folder.path().with_file_name("state"))?.flatten();
    let store = stores.find(|file| file.path().extension().is_some_and(|end| end == "sqlite"));
    let store = Connection::open(store.ok_or("no store")?.path())?;
    let record: Vec<u8> = store.query_row("SELECT record FROM approval", [], |row| row.get(0))?;
    let mut approval: Value = serde_json::from_slice(&record)?;
    let hash = Digest::of(bytes).to_string();
    let files = approval.get_mut("files").and_then(Value::as_object_mut).ok_or("no files")?;
    files.insert(path.to_owned(), json!(hash));
    let record = serde_json::to_vec(&approval)?;
    let row = params![record, Digest::of(&record).to_string()];
    store.execute("UPDATE approval SET record = ?, hash = ?", row)?;
    store.execute("INSERT INTO sources VALUES (?, ?, ?)", params![bytes, hash, path])?;
    Ok(())
}

#[test]
fn an_approval_that_covered_such_files_still_stands() -> Result {
    let shop = Shop::approved()?;
    cover_as_released(&shop, "._hello.syn", APPLE_DOUBLE)?;
    cover_as_released(&shop, "..lib/a.syn", b"export let A be 1\n")?;
    shop.assert_runs()?;
    fs::remove_file(shop.path("._hello.syn"))?;
    shop.assert_runs()?;
    shop.write("..lib/a.syn", "export let A be 2\n")?;
    shop.assert_stopped("`..lib/a.syn` is changed")
}

#[test]
fn a_deep_tree_and_many_files_stop_nothing() -> Result {
    let shop = Shop::approved()?;
    // Each level has a second folder, so the walk must find its way back up.
    let grow = "cd .lampson/tools/data; name=$(printf '%0200d' 0); mkdir $name
        for level in $(seq 30); do mkdir above above/beside; mv $name above/; mv above $name; done
        mkdir many; cd many; seq 6000 | xargs touch";
    assert_eq!(shop.folder.shell(grow)?.status, 0);
    shop.assert_runs()?;
    let deep = format!("data/{}b.syn", "a/".repeat(40));
    shop.write(&deep, "")?;
    shop.assert_stopped(&format!("`{deep}` is new"))
}

#[test]
fn a_refusal_says_when_only_line_ends_differ() -> Result {
    let shop = Shop::approved()?;
    shop.run("compile .lampson/tools -o approved")?;
    for (text, is_line_ends) in [(HELLO.replace('\n', "\r\n"), true), (format!("{HELLO}\n"), false)]
    {
        shop.write("hello.syn", text)?;
        let status = shop.run("tools status")?.stdout;
        let refusal = shop.run("tools approve --manifest approved")?.stderr;
        assert_eq!([status, refusal].map(|said| said.contains("line ends")), [is_line_ends; 2]);
    }
    Ok(())
}

#[test]
fn a_refusal_names_the_store_and_a_tilde_that_no_shell_expanded() -> Result {
    let mut shop = Shop::new()?;
    let state = shop.folder.path().with_file_name("state");
    shop.assert_stopped(&format!("has no approval in the store {}/", state.display()))?;

    shop.folder.set_variable("SYNSEMA_STATE_DIR", "~/state");
    for command in ["tools call hello", "tools status --dir ~/tools"] {
        assert!(shop.run(command)?.stderr.contains("no shell has expanded its `~`"), "{command}");
    }
    assert!(!shop.folder.has("~"));
    Ok(())
}
