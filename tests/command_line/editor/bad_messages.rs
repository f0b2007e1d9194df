//! One bad message does not end the session.

use serde_json::{Value, json};
use synsema_test_support::Result;

use super::Editor;

fn assert_still_serves(editor: &mut Editor) -> Result {
    editor.open("plain.syn", "print(missing)\n")?;
    assert_eq!(editor.diagnostics("plain.syn")?[0]["code"], "unknown-name");
    Ok(())
}

#[test]
fn a_buffer_that_is_not_unicode_is_checked_and_never_rewritten() -> Result {
    for damage in [&br"\ud83d"[..], br"\udf5e", b"\xff"] {
        let mut editor = Editor::start(&[])?;
        let uri = editor.uri("a.syn");
        let text = "print('@',missing)";
        let document = json!({"uri": uri, "languageId": "synsema", "version": 1, "text": text});
        let params = json!({"textDocument": document});
        let open = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params});
        let open = open.to_string();
        let (before, after) = open.rsplit_once('@').ok_or("it has no mark")?;
        editor.send_body(&[before.as_bytes(), damage, after.as_bytes()].concat())?;

        let published = editor.take(|message| message["params"]["uri"] == uri)?;
        assert_eq!(published["params"]["diagnostics"][0]["range"]["start"]["character"], 10);
        let mut params = editor.document("a.syn");
        params["options"] = json!({"tabSize": 4, "insertSpaces": true});
        assert_eq!(editor.request("textDocument/formatting", params)?, Value::Null);
    }
    Ok(())
}

#[test]
fn a_body_that_is_no_message_is_answered_with_an_error() -> Result {
    let deep = "[".repeat(10_000);
    for (body, id, code) in [
        ("{\"cut", Value::Null, -32700),
        ("", Value::Null, -32700),
        (deep.as_str(), Value::Null, -32700),
        ("[]", Value::Null, -32600),
        (r#"{"id": 70, "method": "shutdown"}"#, json!(70), -32600),
    ] {
        let mut editor = Editor::start(&[])?;
        editor.send_body(body.as_bytes())?;
        let answer = editor.take(|message| message["error"].is_object())?;
        assert_eq!(answer["id"], id);
        assert_eq!(answer["error"]["code"], code);
        assert_still_serves(&mut editor)?;
    }
    Ok(())
}

#[test]
fn a_bad_header_is_passed_over() -> Result {
    for bytes in [
        "noise\n",
        "Content-Length: many\r\n\r\n{}",
        "Content-Length: 99999999999999\r\n\r\n{}",
        "Content-Length: 2\r\n\r\n{\"longer\": 1}",
        "A: 1\r\nB: 2\r\nContent-Type: text/plain\r\ncontent-length: 2\r\n\r\n{}",
    ] {
        let mut editor = Editor::start(&[])?;
        editor.write(bytes.as_bytes())?;
        assert_still_serves(&mut editor)?;
    }
    Ok(())
}
