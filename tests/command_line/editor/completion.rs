//! Completion, on lines that are half typed.

use insta::assert_snapshot;
use serde_json::Value;
use synsema_test_support::Result;

use super::{Editor, draw};

const SHOP: &str = "export let RATE be 2\nlet private_rate be 3\n\
    export task price(loaves)\n    give loaves\nexport enum Size\n    small\n    cut(slices)\n";
const KEYWORD: u32 = 14;

fn items(text: &str) -> Result<Vec<Value>> {
    let mut editor = Editor::start(&[("shop.syn", SHOP)])?;
    editor.open("main.syn", text)?;
    let items = editor.request("textDocument/completion", editor.cursor())?;
    Ok(items.as_array().cloned().unwrap_or_default())
}

/// What is offered before the keywords and builtins, under the range that it would replace.
fn offered(texts: &[&str]) -> Result<String> {
    let shown = |text: &&str| {
        let items = items(text)?;
        let own = items.iter().take_while(|it| it["kind"] != KEYWORD);
        let own: Vec<_> =
            own.filter_map(|it| it["detail"].as_str().or(it["label"].as_str())).collect();
        let range = &items.first().ok_or(*text)?["textEdit"]["range"];
        Ok(draw(&text.replace("$0", ""), range, &own.join(" ")))
    };
    texts.iter().map(shown).collect()
}

#[test]
fn the_names_in_scope_come_first_however_the_line_is_broken() -> Result {
    assert_snapshot!(offered(&[
        "task a(hidden)\n    give 1\ntask b(día)\n    let x be 1\n    print(\"🍞\", [d$0\n    let later be 2\n",
        "task b(n)\r\n    $0\r\nlet below be 1\r\n",
        "task b(rows)\n    each row in $0",
        "each row in [1]\n    when r$0\n        print(row)\n",
        "let rows be [1]\napply((row) => `{in$0",
        "let rows be [1]\nprint(\n    r$0,\n    2\n)\n",
        "let rows be [1]\ntry\n    print(r$0",
    ])?);
    Ok(())
}

#[test]
fn a_dot_offers_exports_variants_and_known_fields() -> Result {
    assert_snapshot!(offered(&[
        "use \"./shop.syn\" as shop\nprint(shop.$0\n",
        "use \"./shop.syn\" as shop\nmatch 1\n    is shop.Size.s$0\n",
        "let loaf be {\"kind\": 1, \"not a name\": 2}\nloaf.$0\n",
        "type Loaf\n    grams: number\nlet loaf be Loaf(1)\nlet g be loaf.$0\n",
    ])?);
    Ok(())
}

#[test]
fn require_offers_capabilities() -> Result {
    assert_snapshot!(offered(&["require $0", "require file.r$0\nprint(1)\n"])?);
    Ok(())
}

#[test]
fn a_builtin_is_offered_once_and_not_by_an_old_name() -> Result {
    let items = items("let length be 1\nprint(re$0")?;
    let count = |name: &str| items.iter().filter(|it| it["label"] == name).count();
    assert_eq!(["replace", "replace_text", "length"].map(count), [1, 0, 1]);
    Ok(())
}

#[test]
fn nothing_is_offered_where_no_known_name_can_stand() -> Result {
    for text in
        ["print(\"a.$0", "print(1) -- a.$0", "print(`a $0`)", "let $0", "print(1.$0", "f().$0"]
    {
        assert_eq!(items(text)?.len(), 0, "{text}");
    }
    Ok(())
}
