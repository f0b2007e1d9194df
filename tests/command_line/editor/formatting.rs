//! Formatting a buffer.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::Editor;

fn edits(text: &str) -> Result<Value> {
    let mut editor = Editor::start(&[("my tool.syn", "print( \"saved\" )\n")])?;
    assert_eq!(editor.capabilities["documentFormattingProvider"], true);
    editor.open("my tool.syn", text)?;
    let mut params = editor.document("my tool.syn");
    params["options"] = json!({"tabSize": 2, "insertSpaces": false});
    editor.request("textDocument/formatting", params)
}

#[test]
fn the_unsaved_text_is_replaced_to_its_last_column_and_keeps_its_line_ends() -> Result {
    let edits = edits("when true\r\n\tprint( \"é🍞\" )")?;
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 1, "character": 15}});
    assert_eq!(edits[0]["range"], range);
    assert_snapshot!(edits[0]["newText"], @r#""when true\r\n    print(\"é🍞\")\r\n""#);
    Ok(())
}

#[test]
fn a_formatted_buffer_and_a_half_typed_one_get_no_edit() -> Result {
    assert_eq!(edits("print(1)\n")?, json!([]));
    assert_eq!(edits("print( 1 +\n")?, Value::Null);
    Ok(())
}
