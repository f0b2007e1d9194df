//! Definitions, references and highlights.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::Result;

use super::{Editor, draw};

const TAX: &str = "\
export let RATE be 2
export task add(price, extra = 0)
    give price * RATE + extra
export enum Band
    low
    high(over)
";

/// A module, a file that passes it on, and two importers.
pub(super) const SHOP: [(&str, &str); 4] = [
    ("my lib/tax.syn", TAX),
    ("my lib/all.syn", "use \"./tax.syn\" as inner\nexport let tax be inner\n"),
    (
        "till.syn",
        "\u{feff}use \"my lib/tax.syn\" as t\r\nprint(\"🍞\", t.add(1, extra = t.RATE))\r\n",
    ),
    ("far.syn", "use \"my lib/all.syn\" as all\nset all.tax.RATE to 3\nlet RATE be {}.RATE\n"),
];

/// Opens `text` in the shop, asks about its cursor, and draws the places in the answer.
fn ask(method: &str, path: &str, text: &str, context: Value) -> Result<String> {
    let mut editor = Editor::start(&SHOP)?;
    editor.open(path, text)?;
    let mut params = editor.cursor();
    let mut drawn = draw(&editor.text(path)?, &params["position"], "");
    params["context"] = context;
    let places = match editor.request(&format!("textDocument/{method}"), params)? {
        Value::Array(places) => places,
        Value::Null => Vec::new(),
        place => vec![place],
    };
    for place in places {
        let path = place.get("uri").map_or(Ok(path.to_owned()), |uri| editor.path(uri))?;
        let label = match place["kind"].as_u64() {
            Some(2) => "read",
            Some(3) => "write",
            _ => &path,
        };
        drawn += &draw(&editor.text(&path)?, &place["range"], label);
    }
    Ok(drawn)
}

fn definition(text: &str) -> Result<String> {
    ask("definition", "main.syn", text, Value::Null)
}

fn references(path: &str, text: &str, with_declaration: bool) -> Result<String> {
    ask("references", path, text, json!({"includeDeclaration": with_declaration}))
}

#[test]
fn a_name_leads_to_its_innermost_binding() -> Result {
    assert_snapshot!(definition("let año be 1\r\ntask f(año)\r\n    give `🍞 {año$0}`\r\n")?, @r#"
    3 |     give `🍞 {año}`
      |                 ↑
    2 | task f(año)
      |        ^^^ main.syn
    "#);
    Ok(())
}

#[test]
fn a_member_a_variant_an_argument_and_a_path_lead_into_the_module() -> Result {
    let lines = ["tax.$0add(1)", "R$0ATE of tax", "tax.Band.hi$0gh(1)", "tax.add(1, ex$0tra = 2)"];
    let mut drawn = definition("use \"my l$0ib/tax.syn\" as tax\n")?;
    for line in lines {
        drawn += &definition(&format!("use \"my lib/tax.syn\" as tax\nprint({line})\n"))?;
    }
    assert_snapshot!(drawn, @r#"
    1 | use "my lib/tax.syn" as tax
      |          ↑
    1 | export let RATE be 2
      | ↑ my lib/tax.syn
    2 | print(tax.add(1))
      |           ↑
    2 | export task add(price, extra = 0)
      |             ^^^ my lib/tax.syn
    2 | print(RATE of tax)
      |        ↑
    1 | export let RATE be 2
      |            ^^^^ my lib/tax.syn
    2 | print(tax.Band.high(1))
      |                  ↑
    6 |     high(over)
      |     ^^^^ my lib/tax.syn
    2 | print(tax.add(1, extra = 2))
      |                    ↑
    2 | export task add(price, extra = 0)
      |                        ^^^^^ my lib/tax.syn
    "#);
    Ok(())
}

#[test]
fn a_half_typed_line_does_not_hide_the_rest() -> Result {
    assert_snapshot!(definition("task f(n)\n    let m be n +\n    give $0n\n")?, @r#"
    3 |     give n
      |          ↑
    1 | task f(n)
      |        ^ main.syn
    "#);
    Ok(())
}

#[test]
fn what_the_program_does_not_define_leads_nowhere() -> Result {
    let circle = "task f()\n    give a.$0x\nlet a be b.x\nlet b be a.x\ntask g()\n    give a\n";
    for text in ["pri$0nt(1)\n", "print(gh$0ost)\n", "let m be {}\nprint(m.$0m)\n", circle, "$0"] {
        assert!(!definition(text)?.contains('^'), "{text}");
    }
    Ok(())
}

#[test]
fn references_reach_importers_that_are_not_open() -> Result {
    assert_snapshot!(references("my lib/tax.syn", &TAX.replacen("RATE", "$0RATE", 1), true)?, @r#"
    1 | export let RATE be 2
      |            ↑
    1 | export let RATE be 2
      |            ^^^^ my lib/tax.syn
    3 |     give price * RATE + extra
      |                  ^^^^ my lib/tax.syn
    2 | set all.tax.RATE to 3
      |             ^^^^ far.syn
    2 | print("🍞", t.add(1, extra = t.RATE))
      |                               ^^^^ till.syn
    "#);
    Ok(())
}

#[test]
fn references_can_leave_out_the_binding() -> Result {
    let text = "each n$0 in [1]\n    print(n, (n) => n)\n";
    assert_snapshot!(references("main.syn", text, false)?, @r#"
    1 | each n in [1]
      |       ↑
    2 |     print(n, (n) => n)
      |           ^ main.syn
    "#);
    Ok(())
}

#[test]
fn highlights_tell_reads_from_writes() -> Result {
    let text = "let xs be [0]\nset xs[0] to length($0xs)\n";
    assert_snapshot!(ask("documentHighlight", "main.syn", text, Value::Null)?, @r#"
    2 | set xs[0] to length(xs)
      |                     ↑
    1 | let xs be [0]
      |     ^^ write
    2 | set xs[0] to length(xs)
      |     ^^ write
    2 | set xs[0] to length(xs)
      |                     ^^ read
    "#);
    Ok(())
}
