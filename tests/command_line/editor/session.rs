//! A session from its start to its end, whatever it is sent in between.

use serde_json::{Value, json};
use synsema_test_support::Result;

use super::Editor;

const REQUESTS: &str = "codeAction codeLens completion definition documentHighlight documentSymbol \
    foldingRange formatting hover inlayHint references semanticTokens/full signatureHelp";

#[test]
fn exit_ends_the_server_and_its_status_says_whether_shutdown_came_first() -> Result {
    let mut editor = Editor::start(&[])?;
    assert_eq!(editor.request("shutdown", Value::Null)?, Value::Null);
    assert_eq!(editor.exit()?, 0);
    assert_eq!(Editor::start(&[])?.exit()?, 1);
    Ok(())
}

#[test]
fn the_server_ends_with_its_input() -> Result {
    let output = synsema_test_support::Folder::new()?.run(&["lsp", "--stdio"])?;
    assert_eq!((output.status, output.stdout.as_str(), output.stderr.as_str()), (1, "", ""));
    Ok(())
}

#[test]
fn a_buffer_that_is_no_file_is_checked_and_described() -> Result {
    let mut editor = Editor::start(&[])?;
    let uri = "untitled:Untitled-1";
    let document = json!({"uri": uri, "languageId": "synsema", "version": 1, "text": "print(x)\n"});
    editor.notify("textDocument/didOpen", json!({"textDocument": document}))?;
    let published = editor.take(|message| message["params"]["uri"] == uri)?;
    assert_eq!(published["params"]["diagnostics"][0]["code"], "unknown-name");
    assert_eq!(editor.request("synsema/manifest", json!({"uri": uri}))?["ceiling"], json!([]));
    Ok(())
}

#[test]
fn the_language_server_outlives_a_deep_source() -> Result {
    let mut editor = Editor::start(&[])?;
    let nestings =
        [("(", ")"), ("[", "]"), ("not ", ""), ("(x) => ", ""), ("", " + 1"), ("", ".a")];
    for (depth, (opening, closing)) in
        [60, 900, 20_000].into_iter().flat_map(|depth| nestings.map(|it| (depth, it)))
    {
        let text = format!("print({}$01{})\n", opening.repeat(depth), closing.repeat(depth));
        editor.open("deep.syn", &text)?;
        editor.diagnostics("deep.syn")?;
        // Each request takes the keys that it knows from these.
        let mut params = editor.cursor();
        params["range"] = json!({"start": {"line": 0, "character": 0}, "end": params["position"]});
        params["context"] = json!({"diagnostics": [], "includeDeclaration": true, "triggerKind": 1, "isRetrigger": false});
        params["options"] = json!({"tabSize": 4, "insertSpaces": true});
        for method in REQUESTS.split_whitespace() {
            editor.request(&format!("textDocument/{method}"), params.clone())?;
        }
    }
    editor.open("plain.syn", "print(missing)\n")?;
    assert_eq!(editor.diagnostics("plain.syn")?[0]["code"], "unknown-name");
    Ok(())
}

#[test]
fn every_kind_of_line_end_gives_the_same_answers() -> Result {
    let source = "-- A note.\ntask f(a)\n    print(`x\n{a}`)\n    give missing\nf(1)\n";
    let answers = |end: &str| -> Result<Vec<Value>> {
        let mut editor = Editor::start(&[])?;
        editor.open("a.syn", &source.replace('\n', end))?;
        let mut answers = editor.diagnostics("a.syn")?;
        for method in ["foldingRange", "semanticTokens/full"] {
            let document = editor.document("a.syn");
            answers.push(editor.request(&format!("textDocument/{method}"), document)?);
        }
        let mut cursor = editor.document("a.syn");
        cursor["position"] = json!({"line": 5, "character": 0});
        answers.push(editor.request("textDocument/documentHighlight", cursor)?);
        Ok(answers)
    };
    let clean = answers("\n")?;
    assert_eq!(clean[0]["range"]["start"]["line"], 4);
    assert_eq!(answers("\r\n")?, clean);
    assert_eq!(answers("\r")?, clean);
    Ok(())
}
