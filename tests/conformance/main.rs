//! Runs each conformance case as a test of its own.

mod prediction;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use synsema_test_support::{Case, Result};

fn main() -> Result<ExitCode> {
    let trial = |case: Case| Trial::test(case.name.clone(), move || judge(&case));
    let trials = Case::all()?.into_iter().map(trial).collect();
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn judge(case: &Case) -> std::result::Result<(), Failed> {
    let mut faults = case.faults()?;
    let missed = prediction::missed_uses(case)?;
    faults.extend(missed.iter().map(|it| format!("the analysis did not predict {it}")));
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}
