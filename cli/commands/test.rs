//! `synsema test`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_runtime::{Budgets, Gate, Host, Output};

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

        let disk = Disk::default();
        let mut tally = Tally::default();
        for file in &files {
            if files.len() > 1 {
                writeln!(io::stdout(), "{}:", visible(&file.to_string_lossy()))?;
            }
            let mut host = self.host.host()?;
            host.audit = audit.clone();
            host.output = if self.verbose { Output::Streamed } else { Output::Hidden };
            test_file(file, &disk, host, &mut tally)?;
        }

        let Tally { passed, failed } = tally;
        let status = u8::from(failed > 0);
        writeln!(io::stdout(), "{passed} passed, {failed} failed ({} total)", passed + failed)?;
        audit.finish(status)?;
        Ok(ExitCode::from(status))
    }
}

fn test_file(file: &Path, disk: &Disk, host: Host, tally: &mut Tally) -> io::Result<()> {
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
    let mut report = |name: &str, result: Result<(), synsema_runtime::Error>| {
        let line = match result {
            Ok(()) => tally.pass(name),
            Err(error) => tally.fail(name, &render::test_failure(&error)),
        };
        if written.is_ok() {
            written = line;
        }
    };
    let mut gate = Gate::new(host);
    let outcome = synsema_runtime::run_tests(&program, &mut gate, Budgets::default(), &mut report);
    if outcome.result.is_err() {
        report("<setup>", outcome.result);
    }
    written
}

/// Counts the tests, and prints a line as each one ends.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn pass(&mut self, name: &str) -> io::Result<()> {
        self.passed += 1;
        writeln!(io::stdout(), "  ✓ {}", visible(name))
    }

    fn fail(&mut self, name: &str, reason: &str) -> io::Result<()> {
        self.failed += 1;
        writeln!(io::stdout(), "  ✗ {}: {}", visible(name), visible(reason))
    }
}
