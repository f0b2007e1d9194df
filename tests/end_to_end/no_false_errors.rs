//! A correct program gets no error from `check`.

use std::collections::BTreeSet;

use serde_json::Value;
use synsema_test_support::{Case, Folder, Result, repository_text};

const JUSTIFIED: &str = "tests/conformance/justified.txt";

#[test]
fn each_error_in_a_program_that_runs_cleanly_is_justified() -> Result {
    let found = errors()?;
    let justified = justified()?;
    let unjustified: Vec<_> = found.difference(&justified).collect();
    assert!(unjustified.is_empty(), "{JUSTIFIED} does not justify {unjustified:#?}");
    let stale: Vec<_> = justified.difference(&found).collect();
    assert!(stale.is_empty(), "{JUSTIFIED} lists errors that are not reported: {stale:#?}");
    Ok(())
}

/// Each error as `RULE in CASE`. The cases get a numbered folder each, and share one `check`.
fn errors() -> Result<BTreeSet<String>> {
    let cases = Case::all()?;
    let folder = Folder::new()?;
    let mut arguments = ["check", "--format", "json"].map(String::from).to_vec();
    for (number, case) in cases.iter().enumerate() {
        let Some(program) = case.clean_program() else { continue };
        let own = folder.path().join(number.to_string()).display().to_string();
        for (path, text) in case.files() {
            let text = text.replace("@SITE@", "8001").replace("@TRAP@", "8002");
            folder.write(&format!("{number}/{path}"), text.replace("@DIR@", &own))?;
        }
        arguments.push(format!("{number}/{program}"));
    }
    assert!(arguments.len() > cases.len() / 2, "most cases run cleanly");

    let report: Value = serde_json::from_str(&folder.run(&arguments)?.stdout)?;
    let diagnostics = report.get("diagnostics").and_then(Value::as_array).ok_or("no report")?;
    let describe = |error: &Value| {
        let (number, _) = error["file"].as_str()?.split_once('/')?;
        let case = cases.get(number.parse::<usize>().ok()?)?;
        Some(format!("{} in {}", error["rule"].as_str()?, case.name))
    };
    let errors = diagnostics.iter().filter(|it| it["severity"] == "error");
    errors.map(|it| describe(it).ok_or_else(|| format!("in no case: {it}").into())).collect()
}

fn justified() -> Result<BTreeSet<String>> {
    let text = repository_text(JUSTIFIED)?;
    let mut justified = BTreeSet::new();
    let mut rule = None;
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[') {
            rule = heading.split_once("] ").map(|(rule, _reason)| rule);
        } else {
            let rule = rule.ok_or_else(|| format!("`{line}` is under no `[rule] reason`"))?;
            justified.insert(format!("{rule} in {line}"));
        }
    }
    Ok(justified)
}
