//! The rules about names, calls and text.

mod calls;
mod names;
mod notes;
mod text;
mod tidiness;
mod tools;

use synsema_compiler::CheckOptions;

use crate::{memory, snapshot};

fn every_rule() -> CheckOptions {
    let mut options = memory::options();
    options.allow.clear();
    options
}

/// All the findings in `main.syn`, drawn.
fn check(source: &str) -> String {
    snapshot::check_files(&[("main.syn", source)], &every_rule())
}

/// The lines of `main.syn` on which a rule fires.
fn lines_with(rule: &str, source: &str) -> Vec<u32> {
    let found = snapshot::diagnostics(&[("main.syn", source)], &every_rule());
    assert!(found.iter().all(|it| it.rule.name != "syntax"), "{found:?}");
    let of_rule = found.iter().filter(|it| it.rule.name == rule);
    of_rule.map(|it| it.primary.place.start().line).collect()
}
