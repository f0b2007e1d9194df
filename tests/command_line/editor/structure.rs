//! Symbols, semantic tokens and folds.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::navigation::SHOP;
use super::{Editor, draw};

const PROGRAM: &str = "\
use \"my lib/tax.syn\" as tax
let total be 0
let total be 1
type Point
    x: number
task outer(a, b = 1)
    let local be a +
    task inner()
        give b
test \"adds\"
    assert(true)
";

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn outline(symbols: &Value, margin: &str) -> String {
    let line = |it: &Value| {
        let name = &it["name"];
        let detail = it["detail"].as_str().unwrap_or("-");
        let first = &it["range"]["start"]["line"];
        let last = &it["range"]["end"]["line"];
        let children = outline(&it["children"], &format!("{margin}  "));
        format!("{margin}{name} {detail}, kind {}, lines {first}-{last}\n{children}", it["kind"])
    };
    items(symbols).iter().map(line).collect()
}

fn listing(editor: &Editor, symbols: &Value) -> Result<String> {
    let line = |it: &Value| {
        let path = editor.path(&it["location"]["uri"])?;
        let line = &it["location"]["range"]["start"]["line"];
        Ok(format!("{path}:{line} {} in {}\n", it["name"], it["containerName"]))
    };
    items(symbols).iter().map(line).collect()
}

#[test]
fn a_document_has_an_outline_despite_a_half_typed_line() -> Result {
    let nested = json!({"documentSymbol": {"hierarchicalDocumentSymbolSupport": true}});
    let mut editor = Editor::start_with(&SHOP, json!({"textDocument": nested}))?;
    editor.open("main.syn", PROGRAM)?;
    let symbols = editor.request("textDocument/documentSymbol", editor.document("main.syn"))?;
    assert_snapshot!(outline(&symbols, ""), @r#"
    "tax" "my lib/tax.syn", kind 2, lines 0-0
    "total" -, kind 13, lines 1-1
    "Point" -, kind 23, lines 3-4
      "x" number, kind 8, lines 4-4
    "outer" (a, b), kind 12, lines 5-8
      "inner" (), kind 12, lines 7-8
    "adds" -, kind 6, lines 9-10
    "#);
    Ok(())
}

#[test]
fn an_editor_that_shows_no_tree_gets_a_list() -> Result {
    let mut editor = Editor::start(&SHOP)?;
    editor.open("main.syn", PROGRAM)?;
    let symbols = editor.request("textDocument/documentSymbol", editor.document("main.syn"))?;
    assert_snapshot!(listing(&editor, &symbols)?, @r#"
    main.syn:0 "tax" in null
    main.syn:1 "total" in null
    main.syn:3 "Point" in null
    main.syn:4 "x" in "Point"
    main.syn:5 "outer" in null
    main.syn:7 "inner" in "outer"
    main.syn:9 "adds" in null
    "#);
    Ok(())
}

#[test]
fn a_search_finds_each_symbol_once_in_buffers_and_on_disk() -> Result {
    let mut editor = Editor::start(&SHOP)?;
    editor.open("new.syn", "enum Loaf\n    rye_tin\n    tier\n")?;
    let symbols = editor.request("workspace/symbol", json!({"query": "rT"}))?;
    assert_snapshot!(listing(&editor, &symbols)?, @r#"
    new.syn:1 "rye_tin" in "Loaf"
    far.syn:2 "RATE" in null
    my lib/tax.syn:0 "RATE" in null
    "#);
    Ok(())
}

/// The semantic tokens of a text, each drawn with its type and its modifiers.
pub(super) fn colours(text: &str) -> Result<String> {
    let mut editor = Editor::start(&SHOP)?;
    editor.open("main.syn", text)?;
    let tokens = editor.request("textDocument/semanticTokens/full", editor.document("main.syn"))?;
    let numbers: Vec<usize> = serde_json::from_value(tokens["data"].clone())?;
    let legend = &editor.capabilities["semanticTokensProvider"]["legend"];
    let mut line = 0;
    let mut column = 0;
    let mut drawn = String::new();
    for &[down, across, length, kind, modifiers] in numbers.as_chunks().0 {
        line += down;
        column = if down == 0 { column + across } else { across };
        let at = |character| json!({"line": line, "character": character});
        let all = items(&legend["tokenModifiers"]).iter().enumerate();
        let set = all.filter(|(bit, _)| modifiers >> bit & 1 == 1).map(|(_, name)| name);
        let words = [&legend["tokenTypes"][kind]].into_iter().chain(set).filter_map(Value::as_str);
        let range = json!({"start": at(column), "end": at(column + length)});
        drawn += &draw(text, &range, &words.collect::<Vec<_>>().join(" "));
    }
    Ok(drawn)
}

#[test]
fn names_are_coloured_by_what_they_stand_for() -> Result {
    let text = "require file.read\nuse \"my lib/tax.syn\" as t\ntask f(año)\n    \
                set t.RATE to [\"🍞\", año, abs(pi), t.Band.low, ghost]\n";
    assert_snapshot!(colours(text)?, @r#"
    1 | require file.read
      | ^^^^^^^ keyword
    1 | require file.read
      |         ^^^^^^^^^ macro
    2 | use "my lib/tax.syn" as t
      | ^^^ keyword
    2 | use "my lib/tax.syn" as t
      |     ^^^^^^^^^^^^^^^^ string
    2 | use "my lib/tax.syn" as t
      |                      ^^ keyword
    2 | use "my lib/tax.syn" as t
      |                         ^ namespace declaration
    3 | task f(año)
      | ^^^^ keyword
    3 | task f(año)
      |      ^ function declaration
    3 | task f(año)
      |        ^^^ parameter declaration
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |     ^^^ keyword
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |         ^ namespace
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |           ^^^^ variable modification
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                ^^ keyword
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                    ^^^ string
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                         ^^^ parameter
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                              ^^^ function defaultLibrary
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                                  ^^ variable defaultLibrary
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                                       ^ namespace
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                                         ^^^^ enum
    4 |     set t.RATE to ["🍞", año, abs(pi), t.Band.low, ghost]
      |                                              ^^^ enumMember
    "#);
    Ok(())
}

#[test]
fn a_word_is_a_keyword_only_where_it_is_one_and_no_colour_passes_a_line_end() -> Result {
    assert_snapshot!(colours("log `a\r\n\r\nb{1}` -- é\r\nm.when + log +\r\n")?, @r#"
    1 | log `a
      | ^^^ keyword
    1 | log `a
      |     ^ string
    1 | log `a
      |      ^ string
    3 | b{1}` -- é
      | ^ string
    3 | b{1}` -- é
      |   ^ number
    3 | b{1}` -- é
      |     ^ string
    3 | b{1}` -- é
      |       ^^^^ comment
    "#);
    Ok(())
}

#[test]
fn blocks_comments_and_imports_fold_and_the_header_does_not() -> Result {
    let text = "\
-- One,
-- two.
require time
require random
use \"a.syn\" as a
use \"b.syn\" as b

task f(n)
    when n >
        give `one
-- not a comment
two`
-- A comment at the margin.
    otherwise
\t\tgive 2

print(1)
";
    let folds = |text: &str| -> Result<String> {
        let mut editor = Editor::start(&[])?;
        editor.open("main.syn", text)?;
        let folds = editor.request("textDocument/foldingRange", editor.document("main.syn"))?;
        let line = |it: &Value| format!("{}-{} {}\n", it["startLine"], it["endLine"], it["kind"]);
        Ok(items(&folds).iter().map(line).collect())
    };
    let whole = text.replace("n >", "n > 1");
    assert_snapshot!(folds(&whole)?, @r#"
    0-1 "comment"
    4-5 "imports"
    7-14 null
    8-11 null
    9-11 null
    13-14 null
    "#);
    assert_eq!(folds(&format!("\u{feff}{}", whole.replace('\n', "\r\n")))?, folds(&whole)?);
    assert_eq!(folds(text)?, folds(&whole)?);
    Ok(())
}
