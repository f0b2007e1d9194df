//! The forms of `synsema check` that programs read.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_bytecode::escape::is_deceptive;
use synsema_test_support::{Folder, Result};

use crate::session;

const MISSPELT: [(&str, &str); 1] =
    [("año 1,2.syn", "use \"./niño.syn\" as child\nprint(child)\n")];

#[test]
fn json_counts_columns_in_characters() -> Result {
    assert_snapshot!(session("check --format json", &MISSPELT)?, @r#"
    {
      "ok": false,
      "files": 1,
      "diagnostics": [
        {
          "rule": "module",
          "severity": "error",
          "file": "año 1,2.syn",
          "line": 1,
          "column": 5,
          "end_line": 1,
          "end_column": 17,
          "message": "module not found: `./niño.syn`",
          "help": "the path starts at the folder of the file that holds the `use`"
        }
      ]
    }
    (status 1)
    "#);
    Ok(())
}

#[test]
fn a_workflow_command_escapes_its_properties() -> Result {
    assert_snapshot!(session("check --format github", &MISSPELT)?, @r"
    ::error file=año 1%2C2.syn,line=1,endLine=1,col=5,endColumn=17,title=module::module not found: `./niño.syn`%0Ahelp: the path starts at the folder of the file that holds the `use`
    (status 1)
    ");
    Ok(())
}

#[test]
fn sarif_names_a_file_by_its_uri_from_the_working_directory() -> Result {
    let folder = Folder::new()?;
    let [(name, source)] = MISSPELT;
    folder.write(name, source)?;
    for path in [".", &folder.path().to_string_lossy()] {
        let log: Value =
            serde_json::from_str(&folder.run(&["check", path, "--format", "sarif"])?.stdout)?;
        let expected = json!({
            "artifactLocation": {"uri": "a%C3%B1o%201%2C2.syn"},
            "region": {"startLine": 1, "startColumn": 5, "endLine": 1, "endColumn": 17},
        });
        assert_eq!(log.pointer("/runs/0/results/0/locations/0/physicalLocation"), Some(&expected));
    }
    Ok(())
}

#[test]
fn no_format_lets_a_file_write_to_the_terminal_or_command_a_runner() -> Result {
    let name = "::notice::\u{202e}\n::notice::##[group].syn";
    let files = [(name, "use \"./\\n::notice::\u{1b}[2J\u{9b}\u{e0041}##[group].syn\" as other\n")];
    let formats = ["human", "short", "json", "sarif", "github"];
    let commands = formats.map(|format| format!("check --format {format}"));
    for command in commands.iter().map(String::as_str).chain(["code check", "code check --json"]) {
        let shown = session(command, &files)?;
        assert!(shown.contains("[2J") && shown.ends_with("(status 1)"), "{shown}");
        assert!(!shown.contains(is_deceptive) && !shown.contains("##["), "{shown}");
        assert!(!shown.lines().any(|line| line.trim_start().starts_with("::notice")), "{shown}");
    }
    let shown = session("check --format json", &files)?;
    let report: Value = serde_json::from_str(shown.trim_end_matches("(status 1)"))?;
    assert_eq!(report.pointer("/diagnostics/0/file"), Some(&json!(name)));
    Ok(())
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding() -> Result {
    let folder = Folder::new()?;
    folder.link("lost.syn", "nowhere")?;
    let output = folder.run(&["check", "--format", "short"])?;
    assert!(output.stdout.starts_with("lost.syn:1:1: error[syntax]: cannot read"), "{output:?}");
    for format in ["human", "json", "sarif", "github"] {
        let output = folder.run(&["check", "--format", format])?;
        assert!(output.status == 1 && output.stdout.contains("cannot read"), "{output:?}");
    }
    Ok(())
}
