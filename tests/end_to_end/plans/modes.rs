//! What each mode does with file writes, and with each kind of irreversible step.

use synsema_test_support::{Trap, site_port};

use super::FILES;
use crate::shop::Shop;

/// Each is named after its mode, but `trusted`, whose tool is unattended.
const POLICY: &str = r#"
[callers]
ask = { tools = ["tool"] }
strict = { tools = ["tool"], mode = "strict" }
yolo = { tools = ["tool"], mode = "yolo" }
trusted = { tools = ["tool"], unattended = ["tool"] }
masked = { tools = ["tool"], mask = ["card"] }
"#;

/// The tool writes a file, then tries `lines` and would carry on if they failed.
fn shop(grants: &str, lines: &[&str]) -> Shop {
    let tried = lines.join("\n        ");
    let body = [
        r#"write_file("data/before", "1")"#,
        &format!("try\n        {tried}"),
        "recover fault",
        r#"    write_file("data/caught", text(fault))"#,
        r#"give {"card": "4242424242"}"#,
    ];
    let mut shop = Shop::with(&format!("{FILES}\n{grants}"), "", &body);
    shop.0.set_variable("SYNSEMA_AUDIT_DIR", shop.0.path().join("ledger").to_str().unwrap());
    shop.0.set_variable("KEY", "hunter2");
    shop.put("keep", "");
    shop.0.write(".lampson/tools/policy.toml", POLICY).unwrap();
    shop.approve();
    shop
}

#[test]
fn file_writes_wait_or_are_refused_or_applied_by_the_mode() {
    for (caller, status, states) in [
        ("ask", 5, &["pending"][..]),
        ("strict", 4, &[]),
        ("strict --preview", 4, &[]),
        ("yolo", 0, &["applied"]),
        ("trusted", 0, &["applied"]),
        ("yolo --preview", 5, &["pending"]),
        ("trusted --preview", 5, &["pending"]),
    ] {
        let shop = shop("", &["print(1)"]);
        shop.report(&format!("call tool --as {caller}"), status);
        assert_eq!(shop.data("before").is_some(), status == 0, "{caller}");
        assert_eq!(shop.states(), states, "{caller}");
    }
}

/// Holds the step back in every attended mode, then lets it happen by a commit and unattended.
fn assert_is_held_back(shop: &Shop, has_happened: impl Fn() -> bool) {
    for (caller, status) in [("ask", 5), ("strict", 4), ("yolo", 5), ("trusted --preview", 5)] {
        shop.report(&format!("call tool --as {caller}"), status);
        assert_eq!((shop.data("before"), shop.data("caught")), (None, None), "{caller}");
        assert!(!has_happened(), "{caller}");
    }
    assert!(shop.log().iter().all(|entry| entry["event"] != "change"));
    shop.assert_does("commit", &shop.plan_of("call tool --as yolo", 5));
    assert!(has_happened() && shop.data("before").is_some());
    shop.report("call tool --as trusted", 0);
}

#[test]
fn no_irreversible_step_is_taken_without_a_person_and_try_cannot_catch_the_stop() {
    let trap = Trap::set().unwrap();
    let url = format!("http://127.0.0.1:{}/", trap.port());
    let post = format!(r#"http("POST", "{url}", nothing, nothing, "paid", 0.2)"#);
    assert_is_held_back(&shop("require net(\"127.0.0.1\")", &[&post]), || trap.is_sprung());

    let lines = [r#"db_open("data/shop.db")"#, r#"sql_exec("CREATE TABLE t (a)")"#];
    let sql = shop("require db(\"data/shop.db\")", &lines);
    assert_is_held_back(&sql, || sql.0.has(".lampson/tools/data/shop.db"));

    let exec = shop("require exec(\"touch\")", &[r#"run("touch", ["data/ran"])"#]);
    assert_is_held_back(&exec, || exec.data("ran").is_some());

    let spend = shop("require spend(\"EUR\")", &[r#"spend(2, "EUR", "flour")"#]);
    assert_is_held_back(&spend, || spend.0.read("ledger/spend.log").is_ok_and(|it| !it.is_empty()));
}

#[test]
fn a_step_is_shown_with_placeholders_and_its_call_runs_again_as_its_caller() {
    let url = format!("http://127.0.0.1:{}/echo", site_port().unwrap());
    let post = format!(r#"http_post("{url}", "paid", {{"X-Key": secret("KEY")}})"#);
    let grants =
        "require net(\"127.0.0.1\")\nrequire secret(\"KEY\")\nrequire env(\"LAMPSON_CTX\")";
    let shop = shop(grants, &[&post, r#"write_file("data/after", env("LAMPSON_CTX"))"#]);
    let plan = shop.plan_of(r#"call tool --as masked --ctx {"card":"5555"}"#, 5);
    let shown = shop.tools(&["plans", &plan]).stdout;
    for part in
        ["cannot be undone", &url, "paid", "secret(KEY)", "data/after", "5555", "this very step"]
    {
        assert!(shown.contains(part) && !shown.contains("hunter2"), "{part}: {shown}");
    }

    let report = shop.report(&format!("commit {plan} --yes"), 0);
    assert_eq!(report["output"]["card"], "***");
    assert_eq!(shop.data("after").unwrap(), r#"{"card":"5555"}"#);
    assert_eq!(shop.log().last().unwrap()["caller"], "masked");
    shop.assert_refuses("commit", &plan, "already committed");
    shop.assert_does("undo", &plan);
    assert_eq!((shop.data("before"), shop.data("after")), (None, None));
}
