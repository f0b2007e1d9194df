//! Notes are shown everywhere, and break nothing that passed without them.

use synsema_test_support::Result;

use super::session;

const NOTED: &[(&str, &str)] = &[("a.syn", "let name be nothing\nprint(name or \"guest\")\n")];

#[test]
fn every_format_shows_a_note_as_one() -> Result {
    for (format, mark) in [
        ("human", "[or-default] Note:"),
        ("human", "0 errors, 0 warnings, 1 note"),
        ("short", "a.syn:2:15: note[or-default]"),
        ("json", "\"severity\": \"note\""),
        ("sarif", "\"ruleId\": \"or-default\""),
        ("github", "::notice file=a.syn"),
    ] {
        let shown = session(&format!("check --format {format}"), NOTED)?;
        assert!(shown.contains(mark) && !shown.contains('\u{1b}'), "{shown}");
    }
    Ok(())
}

#[test]
fn only_deny_notes_fails_on_a_note() -> Result {
    for (flags, status) in
        [("--deny-warnings", 0), ("--deny-notes", 1), ("--deny-notes --allow or-default", 0)]
    {
        let shown = session(&format!("check {flags}"), NOTED)?;
        assert!(shown.ends_with(&format!("(status {status})")), "{shown}");
    }
    assert!(session("manifest a.syn", NOTED)?.contains("\"warnings\": []"));
    Ok(())
}
