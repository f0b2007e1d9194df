//! Runs each conformance case as a test of its own.
//!
//! Invariant: a case passes, or it is on the waiting list and fails. So the list can neither hide a
//! fault in what is built nor outlive the feature that it waits for.

mod prediction;

use std::collections::BTreeMap;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Failed, Trial};
use synsema_test_support::{Case, Result, repository_text};

const WAITING_LIST: &str = "tests/conformance/waiting.txt";

fn main() -> Result<ExitCode> {
    let mut waiting = waiting_list()?;
    let mut trials = Vec::new();
    for case in Case::all()? {
        let feature = waiting.remove(&case.name);
        trials.push(Trial::ignorable_test(case.name.clone(), move || judge(&case, feature)));
    }
    if let Some(name) = waiting.keys().next() {
        return Err(format!("{WAITING_LIST} names a case that does not exist: {name}").into());
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn judge(case: &Case, awaited: Option<String>) -> std::result::Result<Completion, Failed> {
    // A hang or a crash is an error here, so it fails a waiting case too.
    let mut faults = case.faults()?;
    if awaited.is_none() {
        let missed = prediction::missed_uses(case)?;
        faults.extend(missed.iter().map(|it| format!("the analysis did not predict {it}")));
    }
    match (faults.as_slice(), awaited) {
        ([], None) => Ok(Completion::Completed),
        ([], Some(_)) => Err(format!("this case passes: take it off {WAITING_LIST}").into()),
        (faults, None) => Err(faults.join("\n").into()),
        (_, Some(feature)) => Ok(Completion::ignored_with(format!("waits for {feature}"))),
    }
}

/// The feature that each waiting case needs, by the case's name.
fn waiting_list() -> Result<BTreeMap<String, String>> {
    let text = repository_text(WAITING_LIST)?;
    let mut waiting = BTreeMap::new();
    let mut feature = None;
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            feature = Some(heading);
        } else {
            let feature = feature.ok_or_else(|| format!("`{line}` is under no [feature]"))?;
            waiting.insert(line.to_owned(), feature.to_owned());
        }
    }
    Ok(waiting)
}
