//! A source means the same whether its lines end with LF, CRLF or a lone CR.

use synsema_test_support::{Folder, Result};

use super::session;

const OTHER_ENDS: [&str; 2] = ["\r\n", "\r"];

const SOURCE: &str = r#"-- Prints a label.
task label(name)
    let spare be 1 -- allow(unused-name)
    let unused be 2

    give `to:
{name}\r`
print(json_encode(label("Ana")))
raise "late"
"#;

#[test]
fn values_and_line_numbers_are_the_same() -> Result {
    let expected = "\"to:\\nAna\\r\"\nRuntime error: a.syn:9:1: late\n(status 1)";
    assert_eq!(session("run a.syn", &[("a.syn", SOURCE)])?, expected);
    for command in ["run a.syn", "check", "check --format json", "code outline a.syn --json"] {
        let clean = session(command, &[("a.syn", SOURCE)])?;
        for end in OTHER_ENDS {
            let saved = SOURCE.replace('\n', end);
            assert_eq!(session(command, &[("a.syn", &saved)])?, clean, "{command} {end:?}");
        }
    }
    Ok(())
}

#[test]
fn a_quoted_text_ends_with_its_line() -> Result {
    for end in OTHER_ENDS {
        let shown = session("run a.syn", &[("a.syn", &format!("print(\"a\\{end}b\")"))])?;
        assert!(shown.contains("a.syn:1:7: Unterminated string"), "{shown}");
    }
    Ok(())
}

#[test]
fn formatting_and_fixing_keep_the_line_ends() -> Result {
    let untidy = "require random\nwhen true  -- always\n\tprint( `a\nb` )\n\n\nprint(2)";
    let tidy = "when true  -- always\n    print(`a\nb`)\n\nprint(2)\n";
    for end in OTHER_ENDS {
        let folder = Folder::holding(&[("a.syn", &untidy.replace('\n', end))])?;
        folder.shell("synsema check --fix; synsema fmt")?;
        assert_eq!(folder.read("a.syn")?, tidy.replace('\n', end));
    }
    Ok(())
}
