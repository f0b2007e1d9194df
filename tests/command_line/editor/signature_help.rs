//! The parameters of a call that is still open.

use insta::assert_snapshot;
use serde_json::json;
use synsema_test_support::Result;

use super::{Editor, draw};

const SHOP: &str = "export task price(día, note: text = \"🍞, b\", last = 1)\n    give día\n";

/// Each text's last line, over its signature with the active parameter marked.
fn signatures(texts: &[&str]) -> Result<String> {
    let mut editor = Editor::start(&[("shop.syn", SHOP)])?;
    let mut shown = String::new();
    for text in texts {
        editor.open("main.syn", &format!("use \"./shop.syn\" as shop\n{text}"))?;
        let help = editor.request("textDocument/signatureHelp", editor.cursor())?;
        editor.close("main.syn")?;
        let signature = &help["signatures"][0];
        let label = signature["label"].as_str().unwrap_or("none");
        let active = help["activeParameter"].as_u64().unwrap_or_default() as usize;
        let offsets = &signature["parameters"][active]["label"];
        let start = json!({"line": 0, "character": offsets[0]});
        let end = json!({"line": 0, "character": offsets[1]});
        shown += &format!("{text:?}\n");
        shown += &match offsets.is_null() {
            true => format!("     {label}\n"),
            false => draw(label, &json!({"start": start, "end": end}), ""),
        };
    }
    Ok(shown)
}

#[test]
fn the_parameter_that_is_being_typed_is_marked() -> Result {
    assert_snapshot!(signatures(&[
        "shop.price($0",
        "shop.price([1, 2], \"a, $0",
        "print(shop.price(length(\"é\"),\r\n    2, $0)",
        "shop.price(1, last = $0",
        "1 |> shop.price($0",
        "shop.price(1, 2, 3, $0",
        "print(1, 2, (3 + $0",
        "task f()\n    let replace be (a, b) => a\n    when replace(1, $0",
        "http_get(timeout = 1$0",
    ])?);
    Ok(())
}

#[test]
fn there_is_no_signature_outside_a_known_call() -> Result {
    let texts = ["print(1)$0", "task length($0", "require env($0", "unknown($0", "f().length($0"];
    assert_eq!(signatures(&texts)?.matches("none").count(), texts.len());
    Ok(())
}
