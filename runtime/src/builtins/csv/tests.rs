use std::rc::Rc;

use proptest::prelude::*;
use synsema_bytecode::catalog::{Builtin, CsvBuiltin};

use super::*;
use crate::builtins::{Decoder, encode};

fn run(id: CsvBuiltin, input: Value, options: &str) -> Result<Value> {
    let mut given = [input, Decoder::new(false).decode(options).unwrap()];
    call(id, &Args::new(Builtin::Csv(id), &mut given, &[]))
}

/// The rows as JSON, or the error's message.
fn parsed(text: &str, options: &str) -> String {
    match run(CsvBuiltin::CsvParse, text.into(), options) {
        Ok(rows) => encode(&rows).unwrap(),
        Err(error) => error.catchable().unwrap().to_owned(),
    }
}

fn tables() -> impl Strategy<Value = Vec<Vec<Option<String>>>> {
    let cell = || prop::option::of("[a,;\"\r\n \té🍞]{0,5}|NA|[é\"]{100,300}");
    (2..5usize).prop_flat_map(move |width| {
        prop::collection::vec(prop::collection::vec(cell(), width), 0..5)
    })
}

proptest! {
    #[test]
    fn a_table_survives_encoding_and_parsing(
        table in tables(),
        delimiter in prop::sample::select(&[",", ";", "\\t", " "][..]),
        line_end in prop::sample::select(&["\\n", "\\r\\n"][..]),
    ) {
        let row = |cells: Vec<_>| Value::List(cells.into_iter().map(Value::from).collect());
        let rows = Value::List(table.into_iter().map(row).collect());
        for (mark, marks) in [("", "[]"), (r#", "missing": "NA""#, r#"["NA"]"#)] {
            let writing = format!(r#"{{"delimiter": "{delimiter}", "eol": "{line_end}"{mark}}}"#);
            let reading =
                format!(r#"{{"delimiter": "{delimiter}", "headers": false, "missing": {marks}}}"#);
            let written = run(CsvBuiltin::CsvEncode, rows.clone(), &writing).unwrap();
            prop_assert_eq!(parsed(written.as_str().unwrap(), &reading), encode(&rows).unwrap());
        }
    }

    #[test]
    fn any_text_gives_rows_or_an_error_with_its_line(text in "[a,\"\r\n é\u{feff}]{0,24}") {
        let outcome = parsed(&text, "null");
        prop_assert!(outcome.starts_with('[') || outcome.contains("line "), "{outcome}");
    }
}

#[test]
fn rows_share_their_keys() {
    let rows = run(CsvBuiltin::CsvParse, "a,b\n1,2\n3,4".into(), "null");
    let Ok(Value::List(rows)) = rows else { panic!("not a list") };
    assert!(Rc::ptr_eq(rows[0].to_map().unwrap().shape(), rows[1].to_map().unwrap().shape()));
}

#[test]
fn a_last_field_of_any_length_needs_no_line_end() {
    for cell in (250..260).chain(510..515).map(|length| "x".repeat(length)) {
        let expected = format!(r#"[{{"a": "{cell}"}}]"#);
        assert_eq!(parsed(&format!("a\n{cell}"), "null"), expected);
        assert_eq!(parsed(&format!("a\n\"{cell}\""), "null"), expected);
        assert!(parsed(&format!("a\n\"{cell}"), "null").contains("unclosed quote"));
    }
    assert_eq!(parsed("a,b\n1,", "null"), r#"[{"a": "1", "b": null}]"#);
}

#[test]
fn only_the_first_byte_order_mark_is_dropped() {
    assert_eq!(parsed("\u{feff}\u{feff}a", r#"{"headers": false}"#), r#"[["\ufeffa"]]"#);
}

#[test]
fn long_integers_are_exact_up_to_their_limit() {
    let as_int = |cell: &str| parsed(&format!("n\n{cell}"), r#"{"types": {"n": "int"}}"#);
    assert_eq!(as_int(&"7".repeat(4300)), format!(r#"[{{"n": {}}}]"#, "7".repeat(4300)));
    for misfit in [&"7".repeat(4301), "1_000", "0x10", "-", "+-1"] {
        assert!(as_int(misfit).contains("line 2"), "{misfit}");
    }
}
