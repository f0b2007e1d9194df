//! Approving what `synsema compile` wrote.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use synsema_test_support::{Result, repository_text};

use super::{BROKEN, HELLO, Shop, WIDE};

const APPROVE: &str = "tools approve --manifest build";

fn compiled() -> Result<Shop> {
    let shop = Shop::new()?;
    let output = shop.run("compile .lampson/tools -o build")?;
    assert_eq!(output.stdout, "Compiled hello\nCompiled price\n", "{output:?}");
    Ok(shop)
}

#[test]
fn manifests_from_another_machine_approve_through_a_link_named_lampson() -> Result {
    let built = compiled()?;
    let shop = Shop::new()?;
    for name in ["toolbox.json", "hello.manifest.json", "price.manifest.json"] {
        let path = format!("build/{name}");
        let checked_out = built.folder.read(&path)?.replace('\n', "\r\n");
        shop.folder.write(&path, format!("\u{feff}{checked_out}"))?;
    }
    let usual = shop.folder.command(&[""; 0])?;
    let link = shop.folder.path().join("lampson");
    symlink(usual.get_program(), &link)?;
    let output = Command::new(link)
        .args(APPROVE.split(' '))
        .current_dir(shop.folder.path())
        .envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .output()?;
    assert!(output.status.success(), "{output:?}");
    shop.assert_runs()
}

#[test]
fn an_edited_manifest_is_refused() -> Result {
    for (file, from, to, cause) in [
        ("price.manifest.json", "data/*", "data/a", "its `ceiling` differs"),
        ("hello.manifest.json", "{", "{\"safe\": true,", "its `safe` differs"),
        ("hello.manifest.json", "{", "", "hello.manifest.json cannot be read"),
        ("hello.manifest.json", "\"hash\": \"", "\"hash\": \"0", "its `hash` differs"),
        ("hello.manifest.json", "hello.syn", "other.syn", "its `files` differs"),
        ("hello.manifest.json", "version\": 1", "version\": 2", "has version 2"),
        ("toolbox.json", "\"digest\": \"", "\"digest\": \"0", "its `digest` differs"),
        ("toolbox.json", "version\": 1", "version\": 2", "has version 2"),
    ] {
        let shop = compiled()?;
        let path = format!("build/{file}");
        shop.folder.write(&path, shop.folder.read(&path)?.replacen(from, to, 1))?;
        shop.assert_refused(&shop.run(APPROVE)?, cause)?;
    }
    Ok(())
}

#[test]
fn a_stale_or_missing_manifest_is_refused() -> Result {
    for (path, content) in [("hello.syn", WIDE), ("README.md", "Be rude."), ("_new.syn", "")] {
        let shop = compiled()?;
        shop.write(path, content)?;
        shop.assert_refused(&shop.run(APPROVE)?, &format!("`{path}` is not as it says"))?;
    }
    let shop = compiled()?;
    fs::remove_file(shop.path("hello.syn"))?;
    shop.run("compile .lampson/tools -o build")?;
    shop.assert_refused(&shop.run(APPROVE)?, "hello.manifest.json is stale")?;

    let shop = compiled()?;
    fs::remove_file(shop.folder.path().join("build/price.manifest.json"))?;
    shop.assert_refused(&shop.run(APPROVE)?, "price.manifest.json cannot be read")
}

#[test]
fn a_broken_tool_needs_no_manifest() -> Result {
    let shop = Shop::new()?;
    shop.write("oops.syn", BROKEN)?;
    assert_eq!(shop.run("compile .lampson/tools -o build")?.status, 1);
    shop.run(APPROVE)?;
    shop.assert_runs()
}

#[test]
fn a_folder_of_any_name_is_compiled_as_a_toolbox_if_it_holds_only_tools() -> Result {
    let shop = Shop::new()?;
    shop.folder.write("kit/hello.syn", HELLO)?;
    shop.run("compile kit -o build")?;
    assert_eq!(shop.run(&format!("{APPROVE} --dir kit"))?.status, 0);
    shop.folder.write("kit/scripts/main.syn", "print(1)")?;
    shop.run("compile kit -o mixed")?;
    assert!(shop.folder.has("mixed/main.synb") && !shop.folder.has("mixed/toolbox.json"));
    Ok(())
}

#[test]
fn the_stored_index_still_approves_its_files() -> Result {
    let shop = compiled()?;
    shop.folder.write("build/toolbox.json", repository_text("tests/stored/toolbox.json")?)?;
    shop.run(APPROVE)?;
    shop.assert_runs()
}

#[test]
fn a_manifest_from_a_checker_that_saw_other_things_still_approves() -> Result {
    let shop = compiled()?;
    let path = "build/price.manifest.json";
    let mut manifest: serde_json::Map<_, _> = serde_json::from_str(&shop.folder.read(path)?)?;
    manifest.insert("effects".to_owned(), serde_json::json!([]));
    manifest.remove("warnings");
    shop.folder.write(path, serde_json::to_string(&manifest)?)?;
    shop.run(APPROVE)?;
    shop.assert_runs()
}
