//! The fixes that an editor offers.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::{Editor, draw};

fn request(editor: &mut Editor, only: Value) -> Result<Vec<Value>> {
    let mut params = editor.cursor();
    params["range"] = json!({"start": params["position"], "end": params["position"]});
    params["context"] = json!({"diagnostics": [], "only": only});
    let actions = editor.request("textDocument/codeAction", params)?;
    Ok(actions.as_array().cloned().unwrap_or_default())
}

/// Each action at the cursor, with its edits drawn. The files are opened in order.
fn actions(files: &[(&str, &str)]) -> Result<String> {
    let mut editor = Editor::start(&[])?;
    files.iter().try_for_each(|(path, text)| editor.open(path, text))?;
    let mut shown = String::new();
    for action in request(&mut editor, Value::Null)? {
        let preferred = if action["isPreferred"] == true { ", preferred" } else { "" };
        shown +=
            &format!("{} for {}{preferred}\n", action["title"], action["diagnostics"][0]["code"]);
        for (uri, edits) in action["edit"]["changes"].as_object().ok_or("no changes")? {
            let text = editor.text(&editor.path(&json!(uri))?)?;
            for edit in edits.as_array().ok_or("no edits")? {
                shown += &draw(&text, &edit["range"], &edit["newText"].to_string());
            }
        }
    }
    Ok(shown)
}

#[test]
fn a_hidden_require_is_moved_or_deleted_and_neither_is_preferred() -> Result {
    let text =
        "intent: \"Rolls.\"\r\ntask roll()\r\n$0    require random\r\n    give 4\r\nroll()\r\n";
    assert_snapshot!(actions(&[("main.syn", text)])?);
    Ok(())
}

#[test]
fn a_missing_grant_is_offered_once_and_says_that_it_widens() -> Result {
    assert_snapshot!(actions(&[("main.syn", "print(random(), $0random())\n")])?);
    Ok(())
}

#[test]
fn a_grant_that_a_module_lacks_goes_to_its_importer() -> Result {
    let importer = ("main.syn", "use \"./dice.syn\" as dice\nprint(dice.roll())\n");
    assert_snapshot!(actions(&[
        importer,
        ("dice.syn", "export task roll()\n    give $0random()\n")
    ])?);
    Ok(())
}

#[test]
fn a_broad_grant_is_narrowed_an_unused_one_dropped_and_an_old_name_replaced() -> Result {
    let tool =
        "intent: \"Reads.\"\nrequire fi$0le\nexport task main()\n    give read_file(\"a.txt\")\n";
    let unused = "require $0random\nprint(1)\n";
    let old = "print(\"é🍞\", replace_$0text(\"a\", \"a\", \"b\"))\n";
    let shown = [tool, unused, old].map(|text| actions(&[("main.syn", text)]));
    assert_snapshot!(shown.into_iter().collect::<Result<Vec<_>>>()?.join("\n"));
    Ok(())
}

#[test]
fn nothing_is_offered_on_another_line_or_to_fix_all_on_save() -> Result {
    assert_eq!(actions(&[("main.syn", "print(random())\nprint($01)\n")])?, "");
    let mut editor = Editor::start(&[])?;
    editor.open("main.syn", "print($0random())\n")?;
    assert_eq!(request(&mut editor, json!(["source.fixAll"]))?.len(), 0);
    assert_eq!(request(&mut editor, json!(["quickfix"]))?.len(), 1);
    Ok(())
}
