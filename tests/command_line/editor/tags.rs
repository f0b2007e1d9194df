//! Help inside `@param` and `@gives` tags.

use insta::assert_snapshot;
use synsema_test_support::Result;

use super::rename::rename;
use super::structure::colours;
use super::{Editor, draw};

const SHOP: (&str, &str) = (
    "shop.syn",
    "export type Line\n    sku: text\nexport type Order\n    first: Line\ntype Own\n    a: text\n",
);

fn tool(tags: &str) -> String {
    format!(
        "intent: \"Tries.\"\nuse \"./shop.syn\" as shop\ntype Receipt\n    id: text\n{tags}\n\
         export task main(order, count = 1)\n    give [order, count]\n"
    )
}

#[test]
fn a_parameter_with_no_type_gets_a_hint_until_it_has_a_tag() -> Result {
    let mut editor = Editor::start(&[])?;
    let text =
        "intent: \"Tries.\"\n-- Tag.\nexport task main(order, count = 1, id: text)\n    give 1\n";
    editor.open("main.syn", text)?;
    let found = editor.diagnostics("main.syn")?;
    let [hint] = found.as_slice() else { return Err(format!("{found:?}").into()) };
    assert_eq!((&hint["severity"], &hint["code"]), (&4.into(), &"untyped-parameter".into()));
    assert_snapshot!(draw(text, &hint["range"], "here"), @r#"
    3 | export task main(order, count = 1, id: text)
      |                  ^^^^^ here
    "#);

    editor.replace("main.syn", "Tag.", "@param order  any")?;
    assert!(editor.diagnostics("main.syn")?.is_empty());
    Ok(())
}

#[test]
fn each_part_of_a_tag_is_completed_and_its_description_is_not() -> Result {
    const TYPES: &str = "text number integer bool list map any shop Receipt";
    for (tags, wanted) in [
        ("-- @$0", "@param @gives"),
        ("-- @param $0", "order count"),
        ("-- @param order  text\n-- @param cou$0", "count"),
        ("-- @param order  $0", TYPES),
        ("-- @gives list of Re$0", TYPES),
        ("-- @gives list(1..) $0", "of"),
        ("-- @gives shop.$0", "Line Order"),
        ("-- @gives integer(1.$0", ""),
        ("-- @param order  text  A list of $0", ""),
        ("-- Prose $0", ""),
    ] {
        let mut editor = Editor::start(&[SHOP])?;
        editor.open("main.syn", &tool(tags))?;
        let items = editor.request("textDocument/completion", editor.cursor())?;
        let labels = items.as_array().into_iter().flatten().filter_map(|it| it["label"].as_str());
        assert_eq!(Vec::from_iter(labels).join(" "), wanted, "{tags}");
    }
    Ok(())
}

#[test]
fn a_parameter_is_renamed_from_its_tag() -> Result {
    assert_snapshot!(rename(&[SHOP], &tool("-- @param $0order  text  The order."), "id")?, @r#"
    5 | -- @param order  text  The order.
      |           ^^^^^ "id" in main.syn
    6 | export task main(order, count = 1)
      |                  ^^^^^ "id" in main.syn
    7 |     give [order, count]
      |           ^^^^^ "id" in main.syn
    "#);
    Ok(())
}

#[test]
fn a_type_is_renamed_in_tags_and_fields_but_not_to_a_builtin_type() -> Result {
    let text = tool("-- @gives list of shop.$0Line");
    assert_snapshot!(rename(&[SHOP], &text, "Item")?, @r#"
    5 | -- @gives list of shop.Line
      |                        ^^^^ "Item" in main.syn
    1 | export type Line
      |             ^^^^ "Item" in shop.syn
    4 |     first: Line
      |            ^^^^ "Item" in shop.syn
    "#);
    assert!(rename(&[SHOP], &text, "integer")?.contains("`integer` is already a type"));
    Ok(())
}

#[test]
fn a_tag_is_coloured_within_its_comment() -> Result {
    let text = "-- @param n  list(1..) of \"a\"  Some.\nexport task f(n)\n    give\n";
    let drawn = colours(text)?;
    let marks = drawn.lines().filter(|line| line.contains('^')).map(str::trim_start);
    let marks: Vec<_> = marks.take_while(|line| !line.starts_with("| ^^^^^^ keyword")).collect();
    assert_snapshot!(marks.join("\n"), @r"
    | ^^^ comment
    |    ^^^^^^ keyword
    |          ^ comment
    |           ^ parameter
    |            ^^ comment
    |              ^^^^ keyword
    |                  ^ comment
    |                   ^ number
    |                    ^^^^ comment
    |                        ^^ keyword
    |                          ^ comment
    |                           ^^^ string
    |                              ^^^^^^^ comment
    ");
    Ok(())
}
