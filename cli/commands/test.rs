//! `synsema test`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use synsema_runtime::{Budgets, Host, Output};

use super::budget_flags::BudgetFlags;
use super::host_flags::HostFlags;
use super::tally::Tally;
use crate::disk::Disk;
use crate::failure::{Failure, cannot_read};
use crate::find::{self, Skip};
use crate::render;

#[derive(Args)]
#[command(args_override_self = true, after_help = "Example:\n  synsema test -v prices.syn")]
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
            tally.enter(&file.to_string_lossy(), files.len())?;
            let mut host = self.host.host()?;
            host.audit = audit.clone();
            host.output = if self.verbose { Output::Streamed } else { Output::Hidden };
            test_file(file, &disk, host, self.budget.budgets(), &mut tally)?;
            if tally.is_over_budget() {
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
    let program = synsema_compiler::compile(&project);
    if program.is_ok() {
        render::notices(&project.deprecations());
    }
    tally.run(&program, host, budgets)
}
