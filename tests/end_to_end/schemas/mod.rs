//! `@param` and `@gives`: what a model is told, what its arguments become, and what it gets back.

mod arguments;
mod results;
mod served;
mod stored;

use serde_json::{Value, json};
use synsema_test_support::Folder;

use crate::shop::{Shop, parsed};

const TAKE_BACK: &str = r#"
type Line
    sku: text        -- The product's code.
    count: integer

-- @param order  text(..12)          The order's id.
-- @param lines  list of Line
-- @param cents  integer(1..50000)
-- @param cause  "late" | "other"
-- @gives list"#;

/// Its tool gives back the arguments that it was given.
fn take_back() -> Shop {
    let parameters = r#"order, lines, cents = nothing, cause = "other""#;
    Shop::with(TAKE_BACK, parameters, &["give [order, lines, cents, cause]"])
}

#[test]
fn the_manifest_the_status_and_the_review_have_one_schema_and_the_outline_keeps_its_own() {
    let shop = take_back();
    let of_file = |command: &[&str]| {
        parsed(&shop.0.run(&[command, &[".lampson/tools/tool.syn"]].concat()).unwrap())
    };
    let manifest = of_file(&["manifest"]);
    assert_eq!(manifest["input_schema"]["required"], json!(["order", "lines"]));
    assert_eq!(
        manifest["input_schema"]["properties"]["cause"],
        json!({"type": "string", "enum": ["late", "other"], "default": "other"})
    );
    assert_eq!(manifest["output_schema"], json!({"type": "array", "items": {}}));

    shop.tools(&["revoke"]);
    for command in [&["status", "--json"][..], &["review", "--format", "json"]] {
        let tool: &Value = &parsed(&shop.tools(command))["tools"][0];
        assert_eq!(tool["input_schema"], manifest["input_schema"], "{command:?}");
        assert_eq!(tool["output_schema"], manifest["output_schema"], "{command:?}");
    }

    let outline = of_file(&["code", "outline", "--json"]).to_string();
    let upstreams = r#"{"order":{},"lines":{},"cents":{},"cause":{"default":"other"}}"#;
    assert!(outline.contains(upstreams), "{outline}");
}

#[test]
fn the_review_says_what_is_enforced_and_points_out_a_parameter_with_no_type() {
    let folder = Folder::new().unwrap();
    let source = "intent: \"Tries.\"\n-- @param id  text(..3)\n-- @param note  text of any kind\n\
        export task tool(id, note, count = 1)\n    give 1\n";
    folder.write(".lampson/tools/tool.syn", source).unwrap();
    let review = folder.run(&["tools", "review"]).unwrap().stdout;
    let wanted = "  it takes:     id: text(..3)\n                note: no type, so any value\n                \
        count (optional): number, like its default; not enforced\n";
    assert!(review.contains(wanted), "{review}");
}

#[test]
fn a_new_tool_has_a_type_for_its_parameter() {
    let folder = Folder::new().unwrap();
    folder.run(&["tools", "new", "greet"]).unwrap();
    let status = parsed(&folder.run(&["tools", "status", "--json"]).unwrap());
    assert_eq!(status["tools"][0]["input_schema"]["properties"]["person"]["type"], "string");
    let check = folder.run(&["check", "--deny-warnings", "--deny-notes", "--lampson"]).unwrap();
    assert_eq!(check.status, 0, "{check:?}");
}
