//! The lines that carry the messages, and the life of the server.

use serde_json::json;

use super::client::{Client, LEGACY, MODERN, hello, output};
use super::{add, echo, unwrapped};
use crate::shop::Shop;

/// A call of `tool`, with the id `raw`.
fn raw_call(value: &str) -> String {
    let params = format!(r#"{{"name": "tool", "arguments": {{"value": {value}}}}}"#);
    format!(r#"{{"jsonrpc": "2.0", "id": "raw", "method": "tools/call", "params": {params}}}"#)
}

#[test]
fn numbers_reach_the_tool_with_every_digit() {
    let shop = echo();
    let mut client = Client::connect(&shop, LEGACY, &[]);
    for number in ["1000000000000000000000000000001", "-9223372036854775809", "0.21291890726713458"]
    {
        client.write(&raw_call(number));
        assert_eq!(output(&client.answer("raw")), number);
    }
}

#[test]
fn a_faulty_line_gets_an_error_and_the_next_is_served() {
    let shop = echo();
    let mut client = Client::connect(&shop, LEGACY, &[]);
    let deep = raw_call(&format!("{}{}", "[".repeat(100_000), "]".repeat(100_000)));
    let long = raw_call(&format!("\"{}\"", "a".repeat(16 << 20)));
    for (line, id, cause) in [
        ("hello", json!(null), "expected value"),
        ("[]", json!(null), "not a JSON-RPC 2.0 message"),
        (&raw_call("1e999"), json!("raw"), "number out of range"),
        (&deep, json!("raw"), "recursion limit"),
        (&long, json!("raw"), "may have 16777216 bytes"),
    ] {
        client.write(line);
        let response = client.answer(id);
        assert!(response["error"]["message"].as_str().unwrap().contains(cause), "{response}");
    }
    client.write(&format!("\r\n\u{feff}{}\r", raw_call("1")));
    assert_eq!(output(&client.answer("raw")), "1");
}

#[test]
fn a_slow_call_holds_up_no_other() {
    let body =
        [r#"while waits and not file_exists("data/go")"#, "    sleep(0.02)", "give text(number)"];
    let shop = Shop::with("require time\nrequire file.read(\"data/*\")", "number, waits", &body);
    let mut client = Client::connect(&shop, MODERN, &[]);
    let mut start = |number: u32| {
        let arguments = json!({"number": number, "waits": number == 0});
        client.ask("tools/call", json!({"name": "tool", "arguments": arguments}))
    };
    let slow = start(0);
    let quick: Vec<_> = (1..=20).map(|number| (number, start(number))).collect();
    for (number, id) in quick {
        assert_eq!(output(&client.answer(id)), number.to_string());
    }
    add(&shop, "data/go", "");
    assert_eq!(unwrapped(output(&client.answer(slow))).1, "0");
}

#[test]
fn calls_are_answered_after_the_input_ends_and_what_they_print_stays_out_of_the_answer() {
    // rmcp alone would wait for five seconds.
    let shop = Shop::with("require time", "value", &["print(\"psst\")", "sleep(6)", "give value"]);
    let greeting = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello()});
    let input = format!("{greeting}\n{}", raw_call("\"late\""));
    let run = shop.0.run_with_input(&["tools", "serve"], &input).unwrap();
    assert_eq!((run.status, &*run.stderr), (0, "tool: psst\n"));
    assert_eq!(output(&serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap()), "late");
}

#[test]
fn a_server_with_nothing_to_offer_says_why_and_ends_with_its_input() {
    let shop = echo();
    let ready = shop.0.run(&["tools", "serve"]).unwrap();
    assert_eq!((ready.status, &*ready.stdout, &*ready.stderr), (0, "", ""));
    add(&shop, "README.md", "New.");
    let stopped = shop.0.run(&["tools", "serve"]).unwrap();
    assert_eq!((stopped.status, &*stopped.stdout), (0, ""));
    assert!(stopped.stderr.contains("not approved"), "{stopped:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_keeps_working_when_its_binary_is_replaced() {
    let shop = echo();
    let greeting = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello()});
    let script = format!(
        r#"cp "$(command -v synsema)" installed
        mkfifo requests answers
        ./installed tools serve < requests > answers &
        exec 3> requests 4< answers
        echo '{greeting}' >&3
        read -r greeted <&4

        rm installed
        echo 'exit 9' > installed
        chmod +x installed
        echo '{{"jsonrpc": "2.0", "method": "notifications/initialized"}}' >&3
        echo '{}' >&3
        exec 3>&-
        cat <&4
        wait"#,
        raw_call(r#""rye""#)
    );
    let answer = crate::shop::parsed(&shop.0.shell(&script).unwrap());
    assert_eq!(output(&answer), "rye");
}

#[test]
fn arguments_with_too_many_values_are_refused_before_they_are_parsed() {
    let shop = Shop::with("", "value", &["give length(value)"]);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    let mut send = |count: usize| {
        client.write(&raw_call(&format!("[{}1]", "1,".repeat(count - 1))));
        client.answer("raw")
    };
    assert_eq!(output(&send(50_000)), "50000");
    assert_eq!(super::error(&send(250_000)), "the arguments may hold at most 250000 values");
    assert_eq!(send(300_000)["error"]["message"], "a message may hold at most 251000 values");
}

#[test]
fn a_client_that_never_reads_standard_error_gets_its_answers() {
    let shop = Shop::with("", "value", &["print(value)", "give 1"]);
    let mut client = Client::connect(&shop, LEGACY, &[]);
    // Together these are several times what a pipe holds.
    for _ in 0..5 {
        assert_eq!(output(&client.call("tool", json!({"value": "a".repeat(50_000)}))), "1");
    }
    assert_eq!(client.hang_up(), 0);
}
