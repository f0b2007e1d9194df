//! No missed effects: whatever the gate is asked while a case runs, the analysis had predicted.

use serde_json::Value;
use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_test_support::{Case, Result};

const AUDIT: &str = "../audit.jsonl";
const PIPED: &str = "piped.syn";

/// The uses in the audit stream of a case that `code caps` does not list for the code that ran.
pub(crate) fn missed_uses(case: &Case) -> Result<Vec<String>> {
    let mut stage = case.stage()?;
    let is_test = match stage.arguments.first().map(String::as_str) {
        Some("run") => false,
        Some("test") => true,
        _ => return Ok(Vec::new()),
    };
    stage.folder.set_variable("SYNSEMA_AUDIT", AUDIT);
    stage.folder.write(AUDIT, "")?;
    stage.run()?;
    let mut uses = Vec::new();
    for line in stage.folder.read(AUDIT)?.lines() {
        let entry: Value = serde_json::from_str(line)?;
        // The stream also holds the grants that are made or dropped at load, and the secrets
        // that a request carried.
        let is_use = text(&entry, "origin") == Some("program")
            && !matches!(text(&entry, "source"), Some("ceiling" | "bound-send"));
        let wanted = text(&entry, "capability").filter(|&it| is_use && it != "stdout");
        uses.extend(wanted.map(str::to_owned));
    }
    if uses.is_empty() {
        return Ok(uses);
    }

    let mut entry = stage.arguments.iter().find(|it| it.ends_with(".syn")).map_or(".", |it| it);
    if stage.arguments.iter().any(|it| it == "-") {
        stage.folder.write(PIPED, &stage.input)?;
        entry = PIPED;
    }
    let report = stage.folder.run(&["code", "caps", entry, "--json"])?;
    let report: Value = serde_json::from_str(&report.stdout)?;
    let ran = |it: &&Value| {
        text(it, "symbol").is_some_and(|it| it == "top-level" || is_test && it.starts_with("test "))
    };
    let symbols = list(&report, "files").flat_map(|file| list(file, "needed")).filter(ran);
    let predicted: Vec<_> = symbols.flat_map(|it| list(it, "capabilities")).collect();
    let folder = stage.folder.path();
    let anchors = Anchors::new(&folder.to_string_lossy(), folder.with_file_name("home").to_str());
    uses.retain(|wanted| !predicted.iter().any(|it| predicts(it, wanted, &anchors)));
    Ok(uses)
}

/// `wanted` is spelt as in the audit stream: `file_read("data/a.txt")`.
fn predicts(prediction: &Value, wanted: &str, anchors: &Anchors) -> bool {
    let (name, scope) = wanted.split_once("(\"").unwrap_or((wanted, ""));
    let scope = scope.trim_end_matches("\")");
    let Some(capability) = Capability::named(name) else { return false };
    let grant = |scope| Grant::new(capability, Some(scope), anchors).ok();
    text(prediction, "cap") == Some(capability.name())
        && text(prediction, "scope").is_none_or(|predicted| match predicted.strip_suffix('*') {
            Some(folder) => folder == "./" || scope.starts_with(folder),
            None => {
                predicted == scope || grant(predicted).is_some_and(|it| Some(it) == grant(scope))
            }
        })
}

fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}

fn list<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    object.get(key).and_then(Value::as_array).into_iter().flatten()
}
