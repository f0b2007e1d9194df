//! Renames that are made, and renames that are refused.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::navigation::SHOP;
use super::{Editor, draw};

/// The edits of a rename at the cursor of `main.syn`, or why there are none.
pub(super) fn rename(files: &[(&str, &str)], text: &str, new_name: &str) -> Result<String> {
    let mut editor = Editor::start(files)?;
    editor.open("main.syn", text)?;
    let mut params = editor.cursor();
    params["newName"] = new_name.into();
    let answer = match editor.request("textDocument/rename", params) {
        Ok(answer) => answer,
        Err(refusal) => return Ok(format!("refused: {refusal}\n")),
    };
    let mut files: Vec<_> = answer["changes"].as_object().ok_or("no changes")?.iter().collect();
    files.sort_by_key(|&(uri, _)| uri);
    let mut drawn = String::new();
    for (uri, edits) in files {
        let path = editor.path(&Value::from(&**uri))?;
        for edit in edits.as_array().ok_or("no edits")? {
            let label = format!("{} in {path}", edit["newText"]);
            drawn += &draw(&editor.text(&path)?, &edit["range"], &label);
        }
    }
    Ok(drawn)
}

#[test]
fn an_export_is_renamed_in_its_module_and_in_every_importer() -> Result {
    let text = "use \"my lib/tax.syn\" as tax\nprint(tax.$0RATE) -- RATE\n";
    assert_snapshot!(rename(&SHOP, text, "TASA")?, @r#"
    2 | set all.tax.RATE to 3
      |             ^^^^ "TASA" in far.syn
    2 | print(tax.RATE) -- RATE
      |           ^^^^ "TASA" in main.syn
    1 | export let RATE be 2
      |            ^^^^ "TASA" in my lib/tax.syn
    3 |     give price * RATE + extra
      |                  ^^^^ "TASA" in my lib/tax.syn
    2 | print("🍞", t.add(1, extra = t.RATE))
      |                               ^^^^ "TASA" in till.syn
    "#);
    Ok(())
}

#[test]
fn a_parameter_takes_its_named_arguments_along() -> Result {
    let text = "use \"my lib/tax.syn\" as tax\nlet extra be 1\ntax.add(1, $0extra = extra)\n";
    assert_snapshot!(rename(&SHOP, text, "tip")?, @r#"
    3 | tax.add(1, extra = extra)
      |            ^^^^^ "tip" in main.syn
    2 | export task add(price, extra = 0)
      |                        ^^^^^ "tip" in my lib/tax.syn
    3 |     give price * RATE + extra
      |                         ^^^^^ "tip" in my lib/tax.syn
    2 | print("🍞", t.add(1, extra = t.RATE))
      |                     ^^^^^ "tip" in till.syn
    "#);
    Ok(())
}

#[test]
fn a_binder_that_is_also_a_key_keeps_the_key() -> Result {
    let text = "match {}\n    is {id, tags: [first, ...rest]}\n        print($0id, first, rest)\n";
    assert_snapshot!(rename(&[], text, "número")?, @r#"
    2 |     is {id, tags: [first, ...rest]}
      |         ^^ "id: número" in main.syn
    3 |         print(id, first, rest)
      |               ^^ "número" in main.syn
    "#);
    Ok(())
}

#[test]
fn a_rename_that_would_change_the_program_is_refused() -> Result {
    let scopes = "let a be 1\nlet b be 2\ntask f($0c)\n    give length([a, c])\n";
    let variants = "enum E\n    $0one\n    two\nprint(E.one)\n";
    let cases = [
        (scopes, "a", "b"),
        (scopes, "length", "keys"),
        (scopes, "when", "log"),
        (scopes, "two words", "two_words"),
        (scopes, "", "c2"),
        (scopes, "x be 0\nlet y", "x"),
        ("let $0a be 1\nlet b be 2\n", "b", "c"),
        ("let $0a be 1\ntask f(b)\n    give a\n", "b", "c"),
        ("task f()\n    let $0a be 1\n    a\n", "pass", "passed"),
        ("task $0f()\n    give 1\n", "print", "length"),
        ("match [1]\n    is [$0a]\n        print(a)\n", "_", "_a"),
        (variants, "two", "three"),
    ];
    let mut refusals = String::new();
    for (text, refused, allowed) in cases {
        refusals += &rename(&[], text, refused)?;
        assert!(rename(&[], text, allowed)?.contains('^'), "{allowed} in {text}");
    }
    assert_snapshot!(refusals, @r#"
    refused: `a` at main.syn:4 would change its meaning
    refused: `length` at main.syn:4 would change its meaning
    refused: `when` is not a name
    refused: `two words` is not a name
    refused: `` is not a name
    refused: `x be 0\nlet y` is not a name
    refused: `b` already has a meaning in that scope
    refused: `a` at main.syn:3 would change its meaning
    refused: `pass` would be read as a keyword in main.syn
    refused: `print` is a protected builtin and cannot be redefined
    refused: `_` already has a meaning in that scope
    refused: `E` already has a variant `two`
    "#);
    Ok(())
}

#[test]
fn a_syntax_error_stops_a_rename_only_where_it_could_hide_a_use() -> Result {
    let importer = [("till.syn", "use \"main.syn\" as m\nprint(m.total +\n")];
    assert_snapshot!(rename(&importer, "export let $0total be 1\n", "sum")?, @"refused: the syntax error at till.syn:2 may hide a use of the name");
    assert!(rename(&importer, "export let $0other be 1\n", "sum")?.contains('^'));
    assert!(rename(&importer, "task f()\n    let $0total be 1\n", "sum")?.contains('^'));
    Ok(())
}

#[test]
fn preparing_gives_the_name_or_says_why_it_stays() -> Result {
    let mut drawn = String::new();
    for text in [
        "intent: \"Greets.\"\nexport task main(wh$0o)\n    give who\n",
        "intent: \"Greets.\"\nexport task ma$0in(who)\n    give who\n",
        "try\n    raise \"x\"\nrecover\n    print($0error)\n",
        "type Point\n    $0x: number\n",
        "$0print(1)\n",
        "require $0time\n",
        "print(\"$0text\")\n",
    ] {
        let can_prepare = json!({"textDocument": {"rename": {"prepareSupport": true}}});
        let mut editor = Editor::start_with(&[], can_prepare)?;
        assert_eq!(editor.capabilities["renameProvider"]["prepareProvider"], true);
        editor.open("main.syn", text)?;
        drawn += &match editor.request("textDocument/prepareRename", editor.cursor()) {
            Ok(range) => draw(&editor.text("main.syn")?, &range, ""),
            Err(refusal) => format!("refused: {refusal}\n"),
        };
    }
    assert_snapshot!(drawn, @r#"
     2 | export task main(who)
       |                  ^^^
    refused: `main` is the task of a tool, which has the name of its file
    refused: `error` is bound by its block, which does not spell it
    refused: `x` is a field, and only a run can tell where it is read
    refused: `print` is part of the language
    refused: `time` is part of the language
    refused: there is no name here whose definition is known
    "#);
    Ok(())
}
