//! Findings, as the text changes.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::{Editor, draw};

const PING: &str = "intent: \"Pings.\"\nexport task ping()\n    require net\n    give 1\n";
const MAIN: &str = "use \"./prices.syn\" as prices\nprint(prices.BREAD)\n";
const PRICES: &str = "export let BREAD be 3\n";

/// Waits for the diagnostics of a file, and draws them.
pub(super) fn shown(editor: &mut Editor, path: &str) -> Result<String> {
    let mut shown = String::new();
    for finding in editor.diagnostics(path)? {
        let severity = if finding["severity"] == 1 { "error" } else { "warning" };
        let label =
            format!("{severity}[{}]: {}", text(&finding["code"]), text(&finding["message"]));
        shown += &draw(&editor.text(path)?, &finding["range"], &label);
        for related in finding["relatedInformation"].as_array().into_iter().flatten() {
            let source = editor.text(&editor.path(&related["location"]["uri"])?)?;
            shown += &draw(&source, &related["location"]["range"], text(&related["message"]));
        }
    }
    Ok(shown)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[test]
fn a_hidden_require_shows_in_unsaved_text_and_ends_with_its_line() -> Result {
    let path = "my shop/pâtisserie/ping.syn";
    for line_end in ["\n", "\r\n"] {
        let mut editor = Editor::start(&[])?;
        editor.open(path, &PING.replace('\n', line_end))?;
        let found = shown(&mut editor, path)?;
        insta::allow_duplicates!(assert_snapshot!(found, @r#"
     3 |     require net
       |     ^^^^^^^^^^^ error[hidden-require]: `net` is not granted here
    help: delete it, or move it to the header of `my shop/pâtisserie/ping.syn` for review
     1 | intent: "Pings."
       | ^^^^^^^^^^^^^^^^ the ceiling is fixed here
    "#));
        editor.replace(path, &format!("    require net{line_end}"), "")?;
        assert_eq!(shown(&mut editor, path)?, "");
    }
    Ok(())
}

#[test]
fn a_half_typed_line_is_one_error() -> Result {
    let mut editor = Editor::start(&[])?;
    editor.open("main.syn", "let price be 3\nprint(price)\n")?;
    editor.replace("main.syn", "3", "3 *")?;
    assert_snapshot!(shown(&mut editor, "main.syn")?, @r#"
    1 | let price be 3 *
      |                 ↑ error[syntax]: expected an expression, found the end of the line
    "#);
    Ok(())
}

#[test]
fn columns_after_accents_and_emoji_are_in_the_agreed_encoding() -> Result {
    for (offered, start) in [(json!(["utf-16"]), 13), (json!(["utf-16", "utf-8"]), 16)] {
        let mut editor =
            Editor::start_with(&[], json!({"general": {"positionEncodings": offered}}))?;
        let agreed = offered.as_array().and_then(|it| it.last());
        assert_eq!(Some(&editor.capabilities["positionEncoding"]), agreed);
        editor.open("main.syn", "print(\"é🍞\", missing)\n")?;
        let at = |character| json!({"line": 0, "character": character});
        let range = json!({"start": at(start), "end": at(start + 7)});
        assert_eq!(editor.diagnostics("main.syn")?[0]["range"], range);

        let document = json!({"uri": editor.uri("main.syn"), "version": 1});
        let changes = json!([{"range": range, "text": "1"}]);
        let params = json!({"textDocument": document, "contentChanges": changes});
        editor.notify("textDocument/didChange", params)?;
        assert_eq!(shown(&mut editor, "main.syn")?, "");
    }
    Ok(())
}

#[test]
fn an_importer_follows_its_modules_buffer_and_then_its_file() -> Result {
    let mut editor = Editor::start(&[("prices.syn", PRICES)])?;
    editor.open("main.syn", MAIN)?;
    assert_eq!(shown(&mut editor, "main.syn")?, "");
    editor.open("prices.syn", PRICES)?;
    assert_eq!(shown(&mut editor, "main.syn")?, "");
    editor.replace("prices.syn", "BREAD", "BREADS")?;
    assert_snapshot!(shown(&mut editor, "main.syn")?, @r#"
     2 | print(prices.BREAD)
       |              ^^^^^ error[unknown-name]: `prices.syn` does not export `BREAD`
    help: did you mean `BREADS`?
    "#);
    editor.close("prices.syn")?;
    assert_eq!(shown(&mut editor, "main.syn")?, "");
    Ok(())
}

#[test]
fn a_module_that_was_never_saved_is_found() -> Result {
    let mut editor = Editor::start(&[])?;
    editor.open("new/main.syn", MAIN)?;
    assert!(shown(&mut editor, "new/main.syn")?.contains("module not found"));
    editor.open("new/prices.syn", PRICES)?;
    assert_eq!(shown(&mut editor, "new/main.syn")?, "");
    Ok(())
}

#[test]
fn a_fault_in_a_module_on_disk_is_shown_there_until_it_is_mended() -> Result {
    let watching = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let files = [("prices.syn", "\u{feff}export let BREAD be missing\n")];
    let mut editor = Editor::start_with(&files, watching)?;
    editor.take(|message| message["method"] == "client/registerCapability")?;
    editor.open("main.syn", MAIN)?;
    assert_eq!(editor.diagnostics("prices.syn")?[0]["range"]["start"]["character"], 20);

    editor.folder.write("prices.syn", PRICES)?;
    let changes = json!([{"uri": editor.uri("prices.syn"), "type": 2}]);
    editor.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}))?;
    assert_eq!(shown(&mut editor, "prices.syn")?, "");
    Ok(())
}

#[test]
fn closing_a_document_takes_its_findings_back() -> Result {
    let mut editor = Editor::start(&[("ping.syn", PING)])?;
    editor.open("ping.syn", PING)?;
    assert_ne!(shown(&mut editor, "ping.syn")?, "");
    editor.close("ping.syn")?;
    assert_eq!(shown(&mut editor, "ping.syn")?, "");
    Ok(())
}

#[test]
fn a_note_is_information_and_stays_out_of_the_manifest() -> Result {
    let mut editor = Editor::start(&[])?;
    editor.open("a.syn", "print([1].length)\n")?;
    let found = editor.diagnostics("a.syn")?;
    assert_eq!(found[0]["code"], "length-field");
    assert_eq!(found[0]["severity"], 3);
    let params = serde_json::json!({"uri": editor.uri("a.syn")});
    assert_eq!(editor.request("synsema/manifest", params)?["warnings"].to_string(), "[]");
    Ok(())
}
