//! `--timeout`, `--max-memory`, `--fuel` and `--max-output`, where a conformance case cannot go.

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::{Folder, Result};

use crate::session;

pub(crate) const DOUBLING: &str =
    "let block be \"x\"\nwhile true\n    set block to block + block\n";

#[test]
fn a_budget_that_is_no_amount_is_wrong_usage() -> Result {
    let run = |flag| session(&format!("run {flag} main.syn"), &[("main.syn", "")]);
    for flag in [
        "--timeout=0",
        "--timeout=-1",
        "--timeout=NaN",
        "--timeout=1m",
        "--max-memory=64MB",
        "--max-memory=M",
        "--max-memory=99999999999999G",
        "--max-output=-1",
        "--fuel=1.5",
    ] {
        let told = run(flag)?;
        assert!(told.contains("invalid value") && told.ends_with("(status 2)"), "{told}");
    }
    for flag in ["--timeout=60.5", "--timeout=1e300", "--max-memory=64m", "--max-output=0"] {
        assert_eq!(run(flag)?, "(status 0)");
    }
    Ok(())
}

#[test]
fn both_streams_share_the_output_budget_to_the_byte() -> Result {
    let files = [("main.syn", "print(\"año\")\neprint(\"b\")\nlog \"c\"")];
    assert_eq!(session("run --max-output 15 main.syn", &files)?, "año\nb\n[LOG] c\n(status 0)");
    assert_snapshot!(session("run --max-output 14 main.syn", &files)?, @r"
    año
    b
    Runtime error: main.syn:3:1: output limit exceeded
    (status 3)
    ");
    Ok(())
}

#[test]
fn every_budget_leaves_a_report_and_an_ended_audit_stream() -> Result {
    for (flag, work, limit) in [
        ("--timeout=2", "sleep(600)", "time"),
        ("--timeout=2", "print(7 ** 23000000 % 10)", "time"),
        ("--max-memory=8M", DOUBLING, "memory"),
        ("--fuel=100", "while true\n    let spin be 1", "fuel"),
        ("--max-output=8", "print(\"more\")", "output"),
    ] {
        let folder = Folder::new()?;
        folder
            .write("main.syn", format!("require time\nprint(\"started\")\n{work}\nsleep(600)"))?;
        let output = folder.run(&["run", flag, "--format=json", "--audit=log", "main.syn"])?;
        let report: Value = serde_json::from_str(&output.stdout)?;
        let field = |path| report.pointer(path).cloned().unwrap_or_default();
        assert_eq!((output.status, field("/exit")), (3, json!(3)));
        assert_eq!(field("/output"), json!(["started"]));
        assert!(field("/errors/0").to_string().contains(&format!("{limit} limit exceeded")));

        let log = folder.read("log")?;
        let mut lines: Vec<Value> = log.lines().flat_map(serde_json::from_str).collect();
        assert_eq!(lines.pop().ok_or("no summary")?.pointer("/summary/exit"), Some(&json!(3)));
        assert_eq!(field("/audit"), json!(lines));
    }
    Ok(())
}

#[test]
fn a_spent_budget_ends_all_tests() -> Result {
    let slow = "test \"counts\"\n    each n in range(1000)\n        let spin be n\n";
    let files = [("a.syn", slow), ("b.syn", "test \"adds\"\n    assert(true)\n")];
    let short = session("test --fuel 100 *.syn", &files)?;
    assert!(short.ends_with("fuel limit exceeded\n(status 3)") && !short.contains("b.syn"));
    assert!(session("test --fuel 10000 *.syn", &files)?.ends_with("(2 total)\n(status 0)"));
    assert_snapshot!(session("test --max-memory 8M a.syn", &[("a.syn", DOUBLING)])?, @r"
    Runtime error: memory limit exceeded
    (status 3)
    ");
    Ok(())
}
