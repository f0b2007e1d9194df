//! A manifest with the plain schema of 0.1.0, for a tool whose schema has since become richer.

use synsema_test_support::Folder;

use crate::shop::{assert_gives, parsed};

fn stored() -> Folder {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("tests/stored/schemas", ".").unwrap();
    folder
}

#[test]
fn an_old_manifest_approves_its_tool_which_takes_what_it_took() {
    let folder = stored();
    let fresh = parsed(&folder.run(&["manifest", "tools/label.syn"]).unwrap());
    let old: serde_json::Value =
        serde_json::from_str(&folder.read("build/label.manifest.json").unwrap()).unwrap();
    assert_ne!(fresh["input_schema"], old["input_schema"]);

    let tools = |words: &[&str]| folder.run(&[&["tools"], words, &["--dir", "tools"]].concat());
    let approval = tools(&["approve", "--manifest", "build"]).unwrap();
    assert_eq!(approval.status, 0, "{approval:?}");
    let arguments = r#"{"id": 7, "tags": [1], "copies": "all", "año": 2026}"#;
    assert_gives(
        tools(&["call", "label", "--args", arguments]).unwrap(),
        r#"[7, [1], "all", 2026]"#,
    );
}

#[test]
fn an_old_manifest_serves_as_a_baseline() {
    let folder = stored();
    let check = || folder.run(&["check", "tools", "--baseline", "build", "--format", "short"]);
    assert_eq!(check().unwrap().status, 0);

    let wider = folder.read("tools/label.syn").unwrap().replacen('\n', "\nrequire time\n", 1);
    folder.write("tools/label.syn", wider).unwrap();
    assert!(check().unwrap().stdout.contains("[ceiling-widened]"));
}
