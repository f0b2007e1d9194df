//! From tags to schemas, and the tags that enforce nothing.
#![cfg(test)]

use insta::assert_snapshot;
use proptest::prelude::*;
use serde_json::{Value, json};
use synsema_compiler::manifest::Manifest;
use synsema_compiler::{CheckOptions, editor};

use crate::memory::Memory;
use crate::snapshot::{check_files, diagnostics};

const LINE: &str = "type Line\n    sku: text  -- The code.\n    count: integer\n";

fn tool(above: &str, parameters: &str) -> String {
    format!("intent: \"Tries.\"\n{above}\nexport task main({parameters})\n    give 1\n")
}

fn manifest(memory: &Memory) -> Manifest {
    Manifest::new(&memory.project("main.syn"), &[]).unwrap()
}

/// The schema of the parameter `x`.
fn schema_of_x(source: &str) -> Value {
    let schema = manifest(&Memory::default().with("main.syn", source)).input_schema.unwrap();
    schema["properties"]["x"].clone()
}

fn with_notes() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.notes = true;
    options
}

fn messages(files: &[(&str, &str)]) -> Vec<String> {
    diagnostics(files, &with_notes()).into_iter().map(|it| it.message).collect()
}

fn line_schema() -> Value {
    json!({
        "type": "object",
        "properties": {"sku": {"type": "string", "description": "The code."}, "count": {"type": "integer"}},
        "required": ["sku", "count"],
        "additionalProperties": false,
    })
}

#[test]
fn each_type_has_its_schema() {
    let short = json!({"type": "string", "maxLength": 3});
    for (written, schema) in [
        ("text", json!({"type": "string"})),
        ("number", json!({"type": "number"})),
        ("integer", json!({"type": "integer"})),
        ("bool", json!({"type": "boolean"})),
        ("map", json!({"type": "object"})),
        ("any", json!({})),
        ("list", json!({"type": "array", "items": {}})),
        (r#""a" | "b\"\n"|"a""#, json!({"type": "string", "enum": ["a", "b\"\n"]})),
        ("text(..3)", short.clone()),
        ("number(-0.5..)", json!({"type": "number", "minimum": -0.5})),
        ("integer(1..50_000)", json!({"type": "integer", "minimum": 1, "maximum": 50000})),
        ("list(1..2)", json!({"type": "array", "items": {}, "minItems": 1, "maxItems": 2})),
        ("list of text(..3)", json!({"type": "array", "items": short})),
        ("list(1..) of text(..3)", json!({"type": "array", "items": short, "minItems": 1})),
        ("list of list", json!({"type": "array", "items": {"type": "array", "items": {}}})),
        ("Line", line_schema()),
        ("list of Line(..2)", json!({"type": "array", "items": line_schema(), "maxItems": 2})),
    ] {
        let source = tool(&format!("export {LINE}-- @param x {written}"), "x");
        assert_eq!(schema_of_x(&source), schema, "{written}");
        assert_eq!(messages(&[("main.syn", &source)]), [""; 0], "{written}");
    }
}

#[test]
fn a_description_follows_two_spaces_and_goes_on_in_lines_that_are_indented_further() {
    let above = "-- Prose.\n-- @param x  bool  Whether\n--     to go,\n--   or not.\n-- More prose.\n--   Too.";
    for line_end in ["\n", "\r\n", "\r"] {
        let source = format!("\u{feff}{}", tool(above, "x").replace('\n', line_end));
        let wanted = json!({"type": "boolean", "description": "Whether to go, or not."});
        assert_eq!(schema_of_x(&source), wanted);
    }
}

#[test]
fn an_old_comment_is_only_a_description() {
    for text in ["text of the order", "Customer", "list of things to do", "integer(1.."] {
        let source = tool(&format!("-- @param x {text}"), "x");
        assert_eq!(schema_of_x(&source), json!({"description": text}));
    }
}

#[test]
fn only_comments_directly_above_the_task_are_tags() {
    for above in [
        "-- @param x  text\n",
        "-- @param x  text\nlet _other be 1",
        "let _other be 1 -- @param x  text",
        "let _other be `\n-- @param x  text  `",
    ] {
        assert_eq!(schema_of_x(&tool(above, "x")), json!({}), "{above}");
    }
    let after_a_block = tool("task _other()\n    give 1\n-- @param x  text", "x");
    assert_eq!(schema_of_x(&after_a_block), json!({"type": "string"}));
}

#[test]
fn with_no_tag_the_signature_gives_the_type_and_then_the_default() {
    for (parameter, schema) in [
        ("x: list", json!({"type": "array", "items": {}})),
        ("x: text = nothing", json!({"type": "string"})),
        ("x = 1", json!({"type": "number", "default": 1})),
        ("x = -1.5", json!({"type": "number", "default": -1.5})),
        ("x = false", json!({"type": "boolean", "default": false})),
        ("x = [pi]", json!({"type": "array", "items": {}})),
        ("x = 1.5d", json!({"default": 1.5})),
        ("x = nothing", json!({})),
    ] {
        assert_eq!(schema_of_x(&tool("", parameter)), schema, "{parameter}");
    }
}

#[test]
fn a_type_of_a_module_is_written_out_and_counts_as_used() {
    let module = format!("{LINE}export type Order\n    first: Line\n");
    let main = tool("use \"./_shop.syn\" as shop\n-- @gives shop.Order  The order.", "");
    let memory = Memory::default().with("main.syn", &*main).with("_shop.syn", &*module);
    let schema = manifest(&memory).output_schema.unwrap();
    assert_eq!(schema["properties"], json!({"first": line_schema()}));
    assert_eq!(schema["description"], "The order.");
    assert_eq!(messages(&[("main.syn", &main), ("_shop.syn", &module)]), [""; 0]);

    let private = main.replace("shop.Order", "shop.Line");
    let found = messages(&[("main.syn", &private), ("_shop.syn", &module)]);
    assert_eq!(found, ["the module does not export `Line`"]);
}

#[test]
fn a_type_that_no_tag_leads_to_is_still_unused() {
    let types = format!("{LINE}type Order\n    first: Line\n");
    assert_eq!(messages(&[("main.syn", &tool(&format!("{types}-- @gives Order"), ""))]), [""; 0]);
    let found = messages(&[("main.syn", &tool(&format!("{types}-- @gives Line"), ""))]);
    assert_eq!(found, ["`Order` is never used"]);
}

#[test]
fn a_tag_with_a_fault_draws_a_note_and_enforces_nothing() {
    const LOOP: &str = "type A\n    b: B\ntype B\n    a: A\n-- @param x  A";
    const ODD_FIELD: &str = "type A\n    b: float\n-- @param x  A";
    for (above, parameter, message) in [
        ("-- @param y  text", "x", "the task has no parameter `y`"),
        ("-- @param", "x", "the tag names no parameter"),
        ("-- @param x", "x", "the tag has no type"),
        ("-- @param x  Lien", "x", "`Lien` is not a type"),
        ("-- @param x  integer(2..1)", "x", "nothing lies between these bounds"),
        ("-- @param x  text(-1..)", "x", "the bounds of a length must be whole numbers"),
        ("-- @param x  bool(1..2)", "x", "only a number, a text or a list can have bounds"),
        ("-- @param x  number(nan..)", "x", "the tag has no type"),
        ("-- @param x  any\n-- @param x  text", "x", "an earlier tag describes the same thing"),
        ("-- @param x  integer", "x: text", "the signature says that `x` is of type `text`"),
        ("-- @param x  integer(1..)", "x = 0", "x must be an integer of at least 1, not 0"),
        ("-- @param x  integer", "x = \"5\"", "x must be an integer, not \"5\""),
        ("-- @param x  text", "x = [pi]", "the default of `x` is of type `list`"),
        (LOOP, "x", "`A` contains itself"),
        (ODD_FIELD, "x", "`float`, the type of the field `b`, is not one"),
    ] {
        let source = tool(above, parameter);
        let found = messages(&[("main.syn", &source)]);
        assert!(found.len() == 1 && found[0].contains(message), "{above}: {found:?}");
        let mut schema = schema_of_x(&source);
        schema.as_object_mut().unwrap().remove("description");
        assert_eq!(schema, schema_of_x(&tool("", parameter)), "{above}");
        assert!(diagnostics(&[("main.syn", &source)], &CheckOptions::default()).is_empty());
    }
}

#[test]
fn a_comment_can_silence_the_note_on_a_tag() {
    let source = tool("-- allow(ignored-tag)\n-- @param x Some text.\n-- @param y", "x, y");
    let found = diagnostics(&[("main.syn", &source)], &with_notes());
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.primary.place.start().line)), [4]);
}

#[test]
fn a_tag_may_narrow_the_signature_and_agree_with_the_default() {
    for (tag, parameter) in [
        ("integer(1..)", "x: number = 1"),
        ("integer(1..)", "x = nothing"),
        (r#""a" | "b""#, r#"x: text = "b""#),
        ("list of number", "x = [pi]"),
    ] {
        let source = tool(&format!("-- @param x  {tag}"), parameter);
        assert_eq!(messages(&[("main.syn", &source)]), [""; 0], "{source}");
    }
}

/// The types `T0` to `T{levels}`, of which each but the last names the next in so many fields.
fn nested_types(levels: usize, fields: usize) -> String {
    let mut source = String::new();
    for level in 0..levels {
        source += &format!("type T{level}\n");
        source.extend((0..fields).map(|field| format!("    f{field}: T{}\n", level + 1)));
    }
    source + &format!("type T{levels}\n    leaf: text\n")
}

#[test]
fn types_that_would_blow_up_are_refused_and_leave_room_for_the_others() {
    let tags = "-- @param big  T0\n-- @param x  T14";
    let source = tool(&(nested_types(15, 10) + tags), "big, x");
    let found = messages(&[("main.syn", &source)]);
    assert_eq!(found, ["written out, the tool's types would take more than 200000 bytes"]);
    assert_eq!(schema_of_x(&source)["required"].as_array().unwrap().len(), 10);
}

#[test]
fn types_nest_sixteen_deep_and_no_deeper() {
    let of_types = |depth: usize| tool(&(nested_types(depth - 1, 1) + "-- @param x  T0"), "x");
    let of_lists = |depth| tool(&format!("-- @param x  {}text", "list of ".repeat(depth)), "x");
    for source in [of_types(16), of_lists(16)] {
        assert_eq!(messages(&[("main.syn", &source)]), [""; 0]);
    }
    for source in [of_types(17), of_lists(17), of_types(20_000), of_lists(20_000)] {
        assert_eq!(messages(&[("main.syn", &source)]), ["the type nests more than 16 deep"]);
    }
}

#[test]
fn a_parameter_name_that_is_not_ascii_draws_a_warning_in_a_tool_alone() {
    let source = tool("", "año, year") + "task _other(día)\n    give día\n";
    assert_snapshot!(check_files(&[("main.syn", &source)], &CheckOptions::default()), @r"
    warning[non-ascii-parameter]: the name of the parameter `año` is not ASCII
      main.syn:3 | export task main(año, year)
                                    ^^^
      help: rename it, since some model APIs refuse such a name
    ");
}

proptest! {
    #[test]
    fn any_tag_gives_a_schema_and_colours_that_do_not_overlap(
        tag in r#"@(param x|param|gives) (list|of|text|integer|Line|é|[ .()|"\\\t0-9e\u{a0}-]){0,12}"#,
    ) {
        let source = tool(&format!("{LINE}-- {tag}"), "x");
        let memory = Memory::default().with("main.syn", &*source);
        prop_assert!(manifest(&memory).input_schema.is_some());

        let project = memory.project("main.syn");
        let spans: Vec<_> = editor::colours(&project).into_iter().map(|it| it.0).collect();
        prop_assert!(spans.iter().all(|span| source.get(span.range()).is_some()));
        prop_assert!(spans.is_sorted_by(|left, right| left.end <= right.start));
        let start = source.find('@').unwrap();
        for (offset, _) in tag.char_indices() {
            if let Some((typed, _)) = editor::completions(&project, (start + offset) as u32) {
                prop_assert!(source.get(typed.range()).is_some());
            }
        }
    }
}
