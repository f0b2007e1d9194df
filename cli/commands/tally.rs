//! How `test` and `tools test` tell what became of each test.

use std::io::{self, Write};

use serde_json::{Value, json};
use synsema_bytecode::Program;
use synsema_bytecode::escape::visible;
use synsema_compiler::Diagnostic;
use synsema_runtime::{Budgets, Cause, Error, Gate, Host, Limit};

use crate::render;

/// Counts the tests, and prints a line as each one ends.
#[derive(Default)]
pub(super) struct Tally {
    file: String,
    passed: usize,
    failed: usize,
    over_budget: Option<Error>,
    /// The results so far, if they are kept for one JSON document in place of the lines.
    kept: Option<Vec<Value>>,
}

impl Tally {
    pub(super) fn as_json() -> Self {
        Self { kept: Some(Vec::new()), ..Self::default() }
    }

    /// Turns to one of `files` files. The only one needs no heading.
    pub(super) fn enter(&mut self, file: &str, files: usize) -> io::Result<()> {
        file.clone_into(&mut self.file);
        if files > 1 && self.kept.is_none() {
            writeln!(io::stdout(), "{}:", visible(file))?;
        }
        Ok(())
    }

    /// Runs a program's tests. One that does not load counts as a failure.
    pub(super) fn run(
        &mut self,
        program: &Result<Program, Vec<Diagnostic>>,
        host: Host,
        budgets: Budgets,
    ) -> io::Result<()> {
        let program = match program {
            Ok(program) => program,
            Err(errors) => {
                let first = errors.first().map(render::located).unwrap_or_default();
                return self.fail("<parse>", &first);
            }
        };
        let mut written = Ok(());
        let mut report = |name: &str, result: Result<(), Error>| {
            let line = self.count(name, result.err().as_ref().map(render::test_failure).as_deref());
            if written.is_ok() {
                written = line;
            }
        };
        let mut gate = Gate::new(host);
        match synsema_runtime::run_tests(program, &mut gate, budgets, &mut report).result {
            Ok(()) => {}
            Err(error) if matches!(error.cause(), Cause::Limit(_)) => {
                self.over_budget = Some(error)
            }
            failed => report("<setup>", failed),
        }
        written
    }

    pub(super) fn fail(&mut self, name: &str, reason: &str) -> io::Result<()> {
        self.count(name, Some(reason))
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.over_budget.is_some()
    }

    /// Prints the last line, and gives the status. Tests that were cut short have no total.
    pub(super) fn conclude(self) -> io::Result<u8> {
        let Self { passed, failed, over_budget, kept, .. } = self;
        if let Some(error) = over_budget {
            writeln!(io::stderr(), "{}", render::runtime_error(&error))?;
            return Ok(Limit::STATUS);
        }
        let total = match kept {
            Some(tests) => json!({"passed": passed, "failed": failed, "tests": tests}).to_string(),
            None => format!("{passed} passed, {failed} failed ({} total)", passed + failed),
        };
        writeln!(io::stdout(), "{total}")?;
        Ok(u8::from(failed > 0))
    }

    fn count(&mut self, name: &str, failure: Option<&str>) -> io::Result<()> {
        self.passed += usize::from(failure.is_none());
        self.failed += usize::from(failure.is_some());
        if let Some(kept) = &mut self.kept {
            kept.push(json!({"file": self.file, "name": name, "error": failure}));
            return Ok(());
        }
        match failure {
            None => writeln!(io::stdout(), "  ✓ {}", visible(name)),
            Some(reason) => writeln!(io::stdout(), "  ✗ {}: {}", visible(name), visible(reason)),
        }
    }
}
