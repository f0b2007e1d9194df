//! `tools call`, from the outside: what reaches a tool, what comes back and what is left behind.

use std::process::Stdio;

use serde_json::{Value, json};
use synsema_test_support::{Folder, site_port, status_of};

use crate::payments::Payments;
use crate::shop::{Shop, assert_fails, assert_gives, parsed};

const ANA: &str = r#"{"from": {"id": "c-ana"}}"#;

#[test]
fn spending_is_capped_for_each_call_and_is_an_irreversible_step() {
    let header = "require spend(\"EUR\")\nrequire file.write(\"data/*\")";
    let body = [
        r#"write_file(`data/{amount}`, "paid")"#,
        r#"spend(amount, "EUR", "refund")"#,
        r#"assert_error(() => spend(amount, "EUR", "again"))"#,
        r#"raise(`spent {spend_total("EUR")}`)"#,
    ];
    let mut shop = Shop::with(header, "amount", &body);
    shop.0.set_variable("SYNSEMA_SPEND_CEILING", "EUR:10");
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    assert_fails(shop.call(r#"{"amount": 6}"#), 1, "spent 6");
    assert_fails(shop.call(r#"{"amount": 10}"#), 1, "spent 10");
    assert_fails(shop.call(r#"{"amount": 11}"#), 1, "spend ceiling exceeded");
    assert_eq!(["6", "10", "11"].map(|name| shop.data(name).is_some()), [true, true, false]);

    let ledger = shop.0.read("ledger/spend.log").unwrap();
    assert_eq!(ledger.matches("result=granted name=EUR").count(), 2, "{ledger}");
    assert_eq!(ledger.matches("denied_by=ceiling").count(), 3, "{ledger}");
    assert!(shop.log().iter().any(|entry| entry.to_string().contains("spend 10")));
}

#[test]
fn a_test_of_a_tool_counts_what_it_spends_and_records_nothing() {
    let body = ["give spend(2, \"EUR\", \"refund\")\ntest \"it pays\"", "assert_eq(tool(), 2)"];
    let mut shop = Shop::with("require spend(\"EUR\")", "", &body);
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    let output = shop.tools(&["test"]);
    assert_eq!(output.status, 0, "{output:?}");
    assert!(shop.0.read("ledger/spend.log").is_err());
    assert_gives(shop.call("{}"), "2");
    assert!(shop.0.read("ledger/spend.log").is_ok());
}

#[test]
fn a_tool_declares_time_only_for_a_token_that_reads_the_clock() {
    let draws_finding = |call: &str| {
        let folder = Folder::new().unwrap();
        let source = format!("intent: \"Signs.\"\nexport task tool()\n    give {call}\n");
        folder.write("tool.syn", source).unwrap();
        folder.run(&["check", "--lampson", "tool.syn"]).unwrap().stdout.contains("require time")
    };
    for (timeless, timed) in [
        (r#"totp("k", {"at": 59})"#, r#"totp("k", {"digits": 8})"#),
        (r#"jwt_verify("t", "k", {"now": 59})"#, r#"jwt_verify("t", "k")"#),
        (r#"jwt_sign({"iat": 1}, "k")"#, r#"jwt_sign({"iat": 1}, "k", {"expires_in": 9})"#),
    ] {
        assert_eq!([timeless, timed].map(draws_finding), [false, true], "{timeless}");
    }
}

#[test]
fn arguments_must_fit_the_schema() {
    let shop = Shop::with("", "id: text, count = 1", &["give id + text(count)"]);
    assert_gives(shop.call(r#"{"id": "\" + `{1}`"}"#), "\" + `{1}`1");
    assert_fails(shop.call("{}"), 2, "missing argument `id`");
    assert_fails(shop.call(r#"{"id": "a", "ctx": {}}"#), 2, "unknown argument `ctx`");
    assert_fails(shop.call(r#"{"id": 1}"#), 2, "id must be a string, not 1");
    assert_fails(shop.call("[]"), 2, "must be a JSON object: found array");
    assert_fails(shop.tools(&["call", "tool", "--ctx", "{"]), 2, "ctx must be a JSON object");
    assert_fails(shop.tools(&["call", "../tools/tool"]), 4, "there is no tool named");
}

#[test]
fn a_result_is_kept_apart_from_what_is_printed_and_keeps_its_digits() {
    let shop = Shop::with("", "value", &["print(\"working\")", "give value"]);
    let plain = shop.call(r#"{"value": [1]}"#);
    assert_eq!(plain.stderr, "working\n");
    assert_gives(plain, "[1]");

    let report = |arguments| shop.tools(&["call", "tool", "--json", "--args", arguments]);
    assert_eq!(
        parsed(&report(r#"{"value": [1]}"#)),
        json!({"status": "done", "output": [1], "error": null, "log": "working\n", "plan": null})
    );
    let large = report(r#"{"value": 123456789012345678901234567890}"#).stdout;
    assert!(large.contains(r#""output": 123456789012345678901234567890,"#), "{large}");
}

#[test]
fn a_long_result_is_cut_and_says_so() {
    let shop = Shop::with("", "length", &[r#"give join(apply((n) => "é", range(length)), "")"#]);
    let most = "é".repeat(60_000);
    assert_gives(shop.call(r#"{"length": 60000}"#), &most);
    assert_gives(shop.call(r#"{"length": 60001}"#), &format!("{most}\n[cut at 60000 characters]"));
}

#[test]
fn a_tool_that_hoards_memory_is_over_its_budget() {
    let body =
        ["let pile be \"x\"", "each n in range(times)", "    set pile to pile + pile", "give 1"];
    let shop = Shop::with("", "times", &body);
    assert_gives(shop.call(r#"{"times": 20}"#), "1");
    assert_fails(shop.call(r#"{"times": 29}"#), 3, "memory");
}

#[test]
fn a_tool_sees_its_declared_variables_and_the_ctx_of_the_call() {
    let header = "require env(\"LAMPSON_CTX\")\nrequire env(\"SHOP\")";
    let mut shop = Shop::with(header, "name", &["give env(name)"]);
    for name in ["LAMPSON_CTX", "SHOP", "OTHER"] {
        shop.0.set_variable(name, "inherited");
    }
    let ctx = r#"{"name": "LAMPSON_CTX"}"#;
    assert_gives(shop.call(r#"{"name": "SHOP"}"#), "inherited");
    assert_fails(shop.call(r#"{"name": "OTHER"}"#), 1, r#"not granted: env("OTHER")"#);
    assert_fails(shop.call(r#"{"name": "HOME"}"#), 1, r#"not granted: env("HOME")"#);
    assert_gives(shop.call(ctx), "{}");
    assert_gives(shop.tools(&["call", "tool", "--args", ctx, "--ctx", ANA]), ANA);
}

#[test]
fn a_call_that_fails_writes_nothing_unless_it_took_an_irreversible_step() {
    let body = [
        r#"write_file("data/before", "1")"#,
        "when url != nothing",
        r#"    http_post(url, "paid")"#,
        r#"write_file("data/after", "2")"#,
        r#"raise "too late""#,
    ];
    let shop = Shop::with("require file(\"data/*\")\nrequire net(\"127.0.0.1\")", "url", &body);
    assert_fails(shop.call(r#"{"url": null}"#), 1, "too late");
    assert_eq!((shop.data("before"), shop.data("after")), (None, None));

    let url = format!("http://127.0.0.1:{}/echo", site_port().unwrap());
    assert_fails(shop.call(&json!({"url": url}).to_string()), 1, "too late");
    assert_eq!((shop.data("before"), shop.data("after")), (Some("1".into()), Some("2".into())));
    let log = shop.log();
    let actions: Vec<_> = log.iter().filter_map(|entry| entry["action"].as_str()).collect();
    assert_eq!(actions, ["write", "POST", "write"]);
}

#[test]
fn a_command_is_a_logged_step_that_sees_staged_writes_and_no_secret() {
    let header = "require file(\"data/*\")\nrequire exec(\"sh\")\nrequire secret(\"KEY\")";
    let body = [
        r#"write_file("data/note", "rye")"#,
        r#"give run("sh", ["-c", "cat data/note; printf -- -$LANG-$KEY-$OTHER"]).stdout"#,
    ];
    let mut shop = Shop::with(header, "", &body);
    for (name, value) in [("LANG", "C"), ("KEY", "hunter2"), ("OTHER", "spelt")] {
        shop.0.set_variable(name, value);
    }
    assert_gives(shop.call("{}"), "rye-C--");
    let log = shop.log();
    let actions: Vec<_> = log.iter().filter_map(|entry| entry["action"].as_str()).collect();
    assert_eq!(actions, ["write", "run"]);
}

#[test]
fn a_killed_worker_takes_its_command_along() {
    let job = "exec 5>../../held; echo started >&5; kill -KILL $PPID; sleep 20; echo survived >&5";
    let shop = Shop::with("require exec(\"sh\")", "", &[&format!(r#"run("sh", ["-c", "{job}"])"#)]);
    let script = "mkfifo held; exec 3<>held 4<held; synsema tools call tool || exec 3>&-; cat <&4";
    let output = shop.0.shell(script).unwrap();
    assert_eq!(output.stdout, "started\n");
    assert!(output.stderr.contains("the worker ended with no answer"), "{output:?}");
}

#[test]
fn the_test_of_a_tool_starts_no_command() {
    let body = ["run(\"touch\", [\"../../made\"])\ntest \"tries\"", "assert_error(() => tool())"];
    let shop = Shop::with("require exec(\"touch\")", "", &body);
    let output = shop.tools(&["test"]);
    assert!(output.status == 1 && output.stdout.contains("cannot be undone"), "{output:?}");
    assert!(!shop.0.has("made"));
    assert_eq!((shop.call("{}").status, shop.0.has("made")), (0, true));
}

#[test]
fn a_call_is_logged_step_by_step_without_its_secrets() {
    let header = "require secret(\"KEY\")\nrequire reveal(\"KEY\")\nrequire file(\"data/*\")";
    let body = [r#"write_file("data/" + reveal(secret("KEY")), note)"#, "give 1"];
    let mut shop = Shop::with(header, "note", &body);
    shop.0.set_variable("KEY", "hunter2");
    let arguments = r#"{"note": "it is hunter2"}"#;
    assert_gives(shop.tools(&["call", "tool", "--args", arguments, "--ctx", ANA]), "1");
    assert_eq!(shop.data("hunter2").unwrap(), "it is hunter2");

    let log = shop.log();
    let mut events: Vec<_> = log.iter().map(|entry| entry["event"].as_str().unwrap()).collect();
    events.dedup();
    assert_eq!(events, ["approval", "call", "use", "change", "outcome"]);
    assert_eq!(log[1]["arguments"], json!({"note": "it is ***"}));
    assert!(log[1..].iter().all(|it| it["from"]["id"] == "c-ana" && it["tool_hash"].is_string()));
    assert!(!Value::from(log).to_string().contains("hunter2"));
}

#[test]
fn a_broken_tool_a_policy_and_a_revocation_each_refuse_a_call() {
    let shop = Shop::with("", "", &["give 1"]);
    shop.0.write(".lampson/tools/other.syn", "export task other()\n    give 1\n").unwrap();
    shop.approve();
    assert_gives(shop.call("{}"), "1");
    assert_fails(shop.tools(&["call", "other"]), 4, "`other` is broken");

    shop.0.write(".lampson/tools/policy.toml", "[callers.support]\ntools = []\n").unwrap();
    shop.approve();
    assert_fails(shop.call("{}"), 4, "policy.toml");

    shop.tools(&["revoke"]);
    assert_fails(shop.call("{}"), 4, "not approved");
    assert_eq!(parsed(&shop.tools(&["call", "tool", "--json"]))["status"], "refused");
    assert_eq!(shop.log().last().unwrap()["event"], "refusal");
}

#[test]
fn two_hundred_simultaneous_refunds_never_pay_more_than_the_total() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/bakery", ".").unwrap();
    let payments = Payments::start_for(&folder, ".lampson/tools/refund.syn");
    let shop = Shop::approved(folder);
    let refund = r#"{"id": "P-101", "cents": 100, "cause": "late"}"#;
    let mut command = shop.0.command(&["tools", "call", "refund", "--args", refund]).unwrap();
    command.args(["--as", "till", "--ctx", ANA]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut calls: Vec<_> = (0..200).map(|_| command.spawn().unwrap()).collect();
    let statuses: Vec<_> = calls.iter_mut().map(|call| status_of(call).unwrap()).collect();

    // The order's total is 1,420 cents.
    let ended_with = |wanted| statuses.iter().filter(|&&status| status == wanted).count();
    assert_eq!((ended_with(0), ended_with(1)), (14, 186));
    assert_eq!(payments.posted().len(), 14);
    assert_eq!(shop.tools(&["audit", "--verify"]).status, 0);
}
