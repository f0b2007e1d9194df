//! Writing stock Lampson's own record.

use std::fs;

use serde_json::{Value, json};
use synsema_compiler::Digest;
use synsema_test_support::Result;

use super::{BROKEN, Shop};

/// Makes the workspace that Lampson would, and gives the path of its record.
pub(super) fn open_in_lampson(shop: &Shop) -> Result<String> {
    let hash = Digest::of(shop.folder.path().to_string_lossy().to_lowercase().as_bytes());
    let workspace = format!("../lampson/.lampson/ws/work-{:.8}", hash.to_string());
    fs::create_dir_all(shop.folder.path().join(&workspace))?;
    Ok(format!("{workspace}/.lampson/apptools_approved.json"))
}

#[test]
fn the_record_holds_each_source_and_the_readme_until_it_is_revoked() -> Result {
    let shop = Shop::new()?;
    let record = open_in_lampson(&shop)?;
    shop.approve("")?;
    assert!(!shop.folder.has(&record));

    shop.write("policy.toml", "")?;
    assert_eq!(shop.approve("--lampson")?.status, 0);
    let mut expected = json!({});
    for path in ["README.md", "hello.syn", "lib/tax.syn", "price.syn"] {
        expected[path] = Digest::of(&fs::read(shop.path(path))?).to_string().into();
    }
    assert_eq!(serde_json::from_str::<Value>(&shop.folder.read(&record)?)?, expected);

    shop.run("tools revoke --lampson")?;
    assert_eq!(shop.folder.read(&record)?, "{}");
    Ok(())
}

#[test]
fn with_no_workspace_or_a_broken_tool_nothing_is_approved() -> Result {
    let shop = Shop::new()?;
    shop.assert_refused(&shop.approve("--lampson")?, "Lampson has no workspace")?;
    let record = open_in_lampson(&shop)?;
    shop.write("oops.syn", BROKEN)?;
    shop.assert_refused(&shop.approve("--lampson")?, "`oops` is broken")?;
    assert!(!shop.folder.has(&record));
    Ok(())
}

#[test]
fn a_folder_of_another_name_needs_lampsons_variable() -> Result {
    let mut shop = Shop::new()?;
    let record = open_in_lampson(&shop)?;
    fs::rename(shop.path(""), shop.folder.path().join("kit"))?;
    shop.run("compile kit -o build")?;
    let approve = "tools approve --dir kit --manifest build --lampson";
    assert!(shop.run(approve)?.stderr.contains("Lampson has no workspace"));
    shop.folder.set_variable("LAMPSON_TOOLS_DIR", "./kit");
    assert_eq!(shop.run(approve)?.status, 0);
    assert!(shop.folder.has(&record));
    Ok(())
}

#[test]
fn a_policy_and_a_misread_signature_are_warned_of() -> Result {
    let shop = Shop::new()?;
    open_in_lampson(&shop)?;
    assert_eq!(shop.approve("--lampson")?.stderr, "");

    shop.write("policy.toml", "[callers.desk]\ntools = [\"hello\"]\n")?;
    shop.write("hello.syn", super::HELLO.replace("hello()", "hello(name: text)"))?;
    assert_eq!(shop.approve("")?.stderr, "");
    let output = shop.approve("--lampson")?;
    assert_eq!(output.status, 0);
    for warning in ["warning: Lampson reads no policy", "hello.syn:2: ", "[lampson-signature]"] {
        assert!(output.stderr.contains(warning), "{output:?}");
    }
    Ok(())
}

#[test]
fn a_layout_that_lampson_refuses_is_warned_of() -> Result {
    let shop = Shop::new()?;
    open_in_lampson(&shop)?;
    shop.folder.shell("cd .lampson/tools; mkdir rows; cd rows; touch $(seq 4900)")?;
    assert_eq!(shop.approve("--lampson")?.stderr, "");

    shop.folder.shell("cd .lampson/tools/rows; touch $(seq 5000); ln -s 1 first")?;
    let output = shop.approve("--lampson")?;
    assert_eq!(output.status, 0);
    for warning in ["holds a link", "over 5000 entries"] {
        assert!(output.stderr.contains(warning), "{output:?}");
    }
    Ok(())
}

#[test]
fn a_link_named_lampson_takes_lampsons_commands_and_its_variable() -> Result {
    let mut shop = Shop::new()?;
    let approve = format!("tools approve --expect {}", shop.field("/digest")?);
    assert_eq!(shop.run("tools list")?.status, 2);
    assert_eq!(shop.run(&format!("{approve} hello"))?.status, 2);

    shop.folder.shell("ln -s \"$(command -v synsema)\" lampson; mv .lampson/tools kit")?;
    assert_eq!(shop.folder.shell("./lampson tools list")?.status, 2);
    shop.folder.set_variable("LAMPSON_TOOLS_DIR", "kit");
    let lampson = |command: &str| shop.folder.shell(&format!("./lampson {command}"));
    let list = lampson("tools list")?;
    assert!(list.status == 0 && list.stdout.contains("file.read(data/*)"), "{list:?}");

    assert_eq!(lampson(&format!("{approve} helo"))?.status, 1);
    assert_eq!(shop.run("tools status --dir kit")?.status, 1);
    for name in ["hello", "lib/tax.syn"] {
        let output = lampson(&format!("{approve} {name}"))?;
        assert!(output.stdout.starts_with("Approved 2 tools"), "{output:?}");
        assert!(output.stderr.contains("covers the whole toolbox"), "{output:?}");
    }
    Ok(())
}
