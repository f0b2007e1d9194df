//! A masked value is in nothing that a call leaves behind.

use synsema_test_support::Output;

use crate::shop::{Shop, assert_gives, parsed};

const CARD: &str = "4111222233334444";

/// All that a call shows and logs, under this `mask`. The tool has the map `customer`.
fn traces(mask: &str, body: &[&str]) -> (Output, String) {
    let read = r#"let customer be json_decode(read_file("data/customer"))"#;
    let header = "require file(\"data/*\")";
    let shop = Shop::with(header, "query", &[&[read], body].concat())
        .with_agent(&format!("mode = 'yolo'\nmask = [{mask}]"));
    let customer = format!(r#"{{"name": "Ana", "pay": [{{"card": {CARD}}}]}}"#);
    shop.0.write(".lampson/tools/data/customer", customer).unwrap();
    let arguments = format!(r#"{{"query": "{CARD}"}}"#);
    let output = shop.tools(&["call", "tool", "--as", "agent", "--args", &arguments, "--json"]);
    let all = [&*output.stdout, &output.stderr, &shop.tools(&["audit", "--json"]).stdout].concat();
    (output, all)
}

/// Gives what the masked call left, once it is clear that the value shows without the mask.
#[track_caller]
fn assert_hidden(status: i32, body: &[&str]) -> String {
    let (unmasked, _) = traces("'phone'", body);
    assert!(unmasked.stdout.contains(&CARD[..6]), "{unmasked:?}");
    let (output, all) = traces("'card'", body);
    assert!(output.status == status && !all.contains(&CARD[..6]), "{all}");
    all
}

#[test]
fn a_masked_value_is_in_no_result_log_or_audit_entry() {
    for result in ["customer", "json_encode(customer)"] {
        let all = assert_hidden(
            0,
            &[
                "let card be customer.pay[0].card",
                "print(`charging {card}`)",
                "set customer.note to `paid with {card}`",
                "write_file(`data/{card}.txt`, \"paid\")",
                &format!("give {result}"),
            ],
        );
        for shown in ["Ana", "charging ***", "paid with ***", "data/***.txt", r#""query":"***""#] {
            assert!(all.contains(shown), "{shown} in {all}");
        }
    }
}

#[test]
fn a_failed_call_shows_no_masked_value() {
    assert_hidden(1, &["raise `declined: {json_encode(customer)}`"]);
    assert_hidden(1, &["raise customer"]);
    assert_hidden(1, &["print(customer)", "give read_file(`other/{customer.pay[0].card}`)"]);
}

#[test]
fn a_cut_leaves_no_part_of_a_masked_value() {
    // The cut falls inside the value, and the field that names it lies beyond.
    let padded = &format!(r#""{}" + text(customer.pay[0].card)"#, "x".repeat(59_990));
    let all =
        assert_hidden(0, &[&format!("print({padded})"), &format!("give [{padded}, customer]")]);
    assert!(all.contains("[cut at"));
}

#[test]
fn a_plan_shows_no_masked_value_to_its_caller_or_the_log() {
    let body = ["write_file(`data/{4111 * 2}`, \"paid\")", "give {\"card\": 4111 * 2}"];
    let shop = Shop::with("require file(\"data/*\")", "", &body).with_agent("mask = ['card']");
    let pending = parsed(&shop.tools(&["call", "tool", "--as", "agent", "--json"]));
    assert!(pending["output"].as_str().unwrap().ends_with("data/***"), "{pending}");
    let id = pending["plan"].as_str().unwrap();
    assert_eq!(shop.tools(&["commit", id, "--yes"]).status, 0);
    assert_eq!(shop.data("8222").unwrap(), "paid");
    assert_eq!(shop.tools(&["undo", id, "--yes"]).status, 0);
    assert!(!shop.tools(&["audit", "--json"]).stdout.contains("data/8222"));
}

#[test]
fn a_masked_argument_is_hidden_in_free_text() {
    let shop = Shop::with("", "card", &["give `charged {card}`"]).with_agent("mask = ['card']");
    assert_gives(shop.call_as_agent(&format!(r#"{{"card": {CARD}}}"#)), "charged ***");
    assert!(!shop.tools(&["audit", "--json"]).stdout.contains(CARD));
    let logged = parsed(&shop.tools(&["audit", "--event", "arguments", "--json"]));
    assert_eq!(logged["arguments"]["card"], "***");
}

#[test]
fn a_masked_field_is_found_in_what_each_encoder_writes() {
    for encoded in [
        "text(customer)",
        "json_encode(customer)",
        "canonical_json({\"card\": text(customer.pay[0].card)})",
        "jsonl_encode([customer, customer])",
        "toml_encode(customer)",
        "csv_encode(customer.pay)",
        "csv_encode([{\"record\": json_encode(customer)}])",
        "json_encode(json_encode(customer))",
        "url_encode(json_encode(customer))",
    ] {
        assert_hidden(0, &[&format!("give \"Found: \" + {encoded}")]);
        assert_hidden(0, &[&format!("give {{\"found\": {encoded}}}")]);
    }
}
