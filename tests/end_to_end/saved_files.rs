//! CSV and JSON files as people, Windows and spreadsheets save them.

use serde_json::{Value, json};
use synsema_test_support::{Folder, Output};

const CSV: &str = "name,note,price\nÉclair,\"crème, \"\"légère\"\"\",3.80\n007,,0.50\n";
const JSON: &str = "[\n  {\n    \"name\": \"Éclair\",\n    \"price\": 3.8\n  }\n]\n";
const JSON_LINES: &str = "{\"name\": \"Éclair\"}\n{\"name\": \"Pão\"}\n";

#[test]
fn saved_csv_reads_like_the_clean_file() {
    let rows = json!([
        {"name": "Éclair", "note": "crème, \"légère\"", "price": "3.80"},
        {"name": "007", "note": null, "price": "0.50"},
    ]);
    let all_quoted = CSV.replace("name,note,price", r#""name","note","price""#);
    for file in [saved_forms(CSV), saved_forms(&all_quoted)].concat() {
        assert_eq!(value("csv_parse(file)", &file), rows, "{file:?}");
    }
    assert_eq!(value("csv_parse(file)", &CSV.replace('\n', "\r")), rows);
}

#[test]
fn saved_json_reads_like_the_clean_file() {
    let rewritten = [JSON.replace("  ", "\t"), JSON.replace('É', "\\u00c9")];
    for file in saved_forms(JSON).into_iter().chain(rewritten) {
        assert_eq!(value("json_decode(file)", &file), json!([{"name": "Éclair", "price": 3.8}]));
    }
    for file in saved_forms(JSON_LINES) {
        assert_eq!(
            value("jsonl_decode(file)", &file),
            json!([{"name": "Éclair"}, {"name": "Pão"}])
        );
    }
}

#[test]
fn a_line_break_inside_quotes_stays_in_its_cell() {
    let file = "\u{feff}id,address\r\n1,\"Rua São João\n\n1200 Lisboa\"\r\n2,Porto\r\n";
    let addresses = value(r#"collect(csv_parse(file), "address")"#, file);
    assert_eq!(addresses, json!(["Rua São João\n\n1200 Lisboa", "Porto"]));
}

#[test]
fn semicolons_and_tabs_are_read_with_or_without_their_option() {
    for delimiter in [";", "\t"] {
        let clean = format!("name{delimiter}price\n\"Pão; doce\"{delimiter}1,50\n");
        let with_option = format!("csv_parse(file, {})", json!({"delimiter": delimiter}));
        // A line of blanks with a tab among them is a row of a table that tabs divide.
        for file in saved_forms(&clean).iter().filter(|it| delimiter == ";" || !it.contains(" \t"))
        {
            for expression in ["csv_parse(file)", &with_option] {
                let rows = value(expression, file);
                assert_eq!(rows, json!([{"name": "Pão; doce", "price": "1,50"}]), "{file:?}");
            }
        }
    }
    let with_comma = "name;price, net\nrye;4\n";
    assert_refused("csv_parse(file)", with_comma, r#"try the option {"delimiter": ";"}"#);
}

#[test]
fn malformed_csv_is_refused_with_its_cause_and_place() {
    let typed = r#"csv_parse(file, {"types": {"price": "decimal"}})"#;
    for (file, cause) in [
        ("name,price\nbun,1\n\nrye,4,80\n", "line 4 has 3 fields, but the first record has 2"),
        ("name,price\n\"b\nun\",1\nrye\n", "line 4 has 1 field,"),
        ("name,price\n\"b\nun\",\"1\nrye,4\n", "unclosed quote, opened on line 3"),
        ("\nname,price,name\n", r#"line 2: duplicate header "name""#),
        ("name, Price\n", r#"not in the header, which has "name", " Price""#),
        ("name,price\nrye,\"4,80\"\n", r#"line 2, column "price": expected a decimal"#),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_refused(typed, &format!("\u{feff}{}", file.replace('\n', line_end)), cause);
        }
    }
}

#[test]
fn malformed_json_is_refused_with_its_line() {
    let trailing_comma = JSON.replace("3.8", "3.8,").replace('\n', "\r\n");
    assert_refused("json_decode(file)", &format!("\u{feff}{trailing_comma}"), "line 5");
    assert_refused("json_decode(file)", &JSON.replace("\"price\"", "“price”"), "line 4");
    assert_refused("jsonl_decode(file)", "1\r\n\r\n{\"cut\": \r\n", "line 3");
}

fn saved_forms(clean: &str) -> Vec<String> {
    let windows = clean.replace('\n', "\r\n");
    vec![
        clean.to_owned(),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("\u{feff}{windows}\r\n\r\n"),
        format!("\n{}", clean.replace('\n', "\n\n")),
        clean.replace('\n', "\n \t\r\n"),
        windows,
    ]
}

/// Runs an expression in which `file` is the content, read from disk.
fn read(expression: &str, content: &str) -> Output {
    let folder = Folder::new().unwrap();
    folder.write("saved", content).unwrap();
    let program = format!(
        "require file.read(\"saved\")\nlet file be read_file(\"saved\")\nprint(json_encode({expression}))\n"
    );
    folder.run_with_input(&["run", "-"], &program).unwrap()
}

#[track_caller]
fn value(expression: &str, content: &str) -> Value {
    let output = read(expression, content);
    assert_eq!(output.status, 0, "{content:?}\n{output:#?}");
    serde_json::from_str(&output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(expression: &str, content: &str, cause: &str) {
    let output = read(expression, content);
    assert!(output.status == 1 && output.stderr.contains(cause), "{content:?}\n{output:#?}");
}
