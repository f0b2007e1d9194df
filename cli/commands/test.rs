//! `synsema test`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_runtime::{Budgets, Cause, Error, Gate, Host, Limit, Output};

use super::budget_flags::BudgetFlags;
use super::host_flags::HostFlags;
use crate::disk::Disk;
use crate::failure::{Failure, cannot_read};
use crate::find::{self, Skip};
use crate::render;

/// Run each file's top level, then its `test` blocks
#[derive(Args)]
#[command(args_override_self = true, after_help = "Example:\n  synsema test -v .lampson/tools")]
pub(crate) struct Test {
    /// Files, folders and globs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Show what the programs print
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    host: HostFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Test {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let mut files = Vec::new();
        for path in self.paths.iter().flat_map(|pattern| find::expand(pattern)) {
            files.extend(find::sources(&path, Skip::Nothing)?);
        }
        // Bad flags are refused even when there is no file to run.
        self.host.host()?;
        let audit = self.host.open_audit()?;

        let watch = self.budget.watch(audit.clone(), None)?;
        let disk = Disk::default();
        let mut tally = Tally::default();
        for file in &files {
            if files.len() > 1 {
                writeln!(io::stdout(), "{}:", visible(&file.to_string_lossy()))?;
            }
            let mut host = self.host.host()?;
            host.audit = audit.clone();
            host.output = if self.verbose { Output::Streamed } else { Output::Hidden };
            test_file(file, &disk, host, self.budget.budgets(), &mut tally)?;
            if tally.over_budget.is_some() {
                break;
            }
        }
        drop(watch);

        let status = tally.conclude()?;
        audit.finish(status)?;
        Ok(ExitCode::from(status))
    }
}

fn test_file(
    file: &Path,
    disk: &Disk,
    host: Host,
    budgets: Budgets,
    tally: &mut Tally,
) -> io::Result<()> {
    let project = match disk.project(file) {
        Ok(project) => project,
        Err(error) => return tally.fail("<parse>", &cannot_read(file, error)),
    };
    let program = match synsema_compiler::compile(&project) {
        Ok(program) => program,
        Err(errors) => {
            return tally.fail("<parse>", &errors.first().map(render::located).unwrap_or_default());
        }
    };
    render::notices(&project.deprecations());

    let mut written = Ok(());
    let mut report = |name: &str, result: Result<(), Error>| {
        let line = match result {
            Ok(()) => tally.pass(name),
            Err(error) => tally.fail(name, &render::test_failure(&error)),
        };
        if written.is_ok() {
            written = line;
        }
    };
    let mut gate = Gate::new(host);
    let outcome = synsema_runtime::run_tests(&program, &mut gate, budgets, &mut report);
    match outcome.result {
        Ok(()) => {}
        Err(error) if matches!(error.cause(), Cause::Limit(_)) => tally.over_budget = Some(error),
        failed => report("<setup>", failed),
    }
    written
}

/// Counts the tests, and prints a line as each one ends.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    over_budget: Option<Error>,
}

impl Tally {
    /// Prints the last line, and gives the status. Tests that were cut short have no total.
    fn conclude(self) -> io::Result<u8> {
        let Self { passed, failed, over_budget } = self;
        if let Some(error) = over_budget {
            writeln!(io::stderr(), "{}", render::runtime_error(&error))?;
            return Ok(Limit::STATUS);
        }
        writeln!(io::stdout(), "{passed} passed, {failed} failed ({} total)", passed + failed)?;
        Ok(u8::from(failed > 0))
    }

    fn pass(&mut self, name: &str) -> io::Result<()> {
        self.passed += 1;
        writeln!(io::stdout(), "  ✓ {}", visible(name))
    }

    fn fail(&mut self, name: &str, reason: &str) -> io::Result<()> {
        self.failed += 1;
        writeln!(io::stdout(), "  ✗ {}: {}", visible(name), visible(reason))
    }
}
