//! The wrapper that `docs/lampson.md` gives, with a script that stands in for upstream.

use synsema_test_support::{Folder, repository_text};

use crate::documentation::blocks;

#[test]
fn outlines_and_tool_calls_come_here() {
    let outline = through_wrapper("code outline 'two words.syn' --json");
    assert!(outline.contains(r#""Greets.""#), "{outline}");
    let call = "run --no-env-file --cap-set 'stdout,file.read=my data/*' - < 'two words.syn'";
    assert_eq!(through_wrapper(call), "hello\n");
}

#[test]
fn lampsons_servers_and_plugins_go_to_upstream() {
    assert_eq!(through_wrapper("serve 'my web.syn'"), "upstream|serve|my web.syn|");
    for arguments in [
        "run cli.syn",
        "run --cap-set stdout,time plugin/main.syn",
        "run --no-env-file --cap-set stdout cli.syn",
        "check plugin/main.syn",
        "--version",
    ] {
        let passed_on = format!("upstream|{}|", arguments.replace(' ', "|"));
        assert_eq!(through_wrapper(arguments), passed_on);
    }
}

fn through_wrapper(arguments: &str) -> String {
    let page = repository_text("docs/lampson.md").unwrap();
    let script = blocks(&page)[0].code.replace("/opt/toolchain/bin/", "");
    let folder = Folder::new().unwrap();
    folder.write("wrapper", script.replace("/opt/upstream/bin/synsema", "sh upstream")).unwrap();
    folder.write("upstream", r#"printf '%s|' upstream "$@""#).unwrap();
    folder.write("two words.syn", "intent: \"Greets.\"\nprint(\"hello\")\n").unwrap();
    let output = folder.shell(&format!("sh wrapper {arguments}")).unwrap();
    assert_eq!(output.status, 0, "{output:#?}");
    output.stdout
}
