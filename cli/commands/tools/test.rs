//! `synsema tools test`

use std::io;
use std::process::ExitCode;

use clap::Args;
use synsema_runtime::internal::postgres;
use synsema_runtime::{Audit, Output};

use super::ToolsFlags;
use crate::commands::budget_flags::BudgetFlags;
use crate::commands::tally::Tally;
use crate::failure::Failure;

#[derive(Args)]
#[command(args_override_self = true, after_help = "Example:\n  synsema tools test refund")]
pub(super) struct Test {
    /// Tools and modules, each with the modules that it uses [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Show what the tools print
    #[arg(short, long)]
    verbose: bool,
    /// Send PostgreSQL statements to this database, and roll each test back
    #[arg(long, value_name = "URL")]
    db: Option<String>,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Test {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        // This is not left to clap, whose error would quote the password.
        let database = self.db.as_deref().map(postgres::Config::parse).transpose();
        let database = database.map_err(|fault| Failure::Usage(format!("--db: {fault}")))?;
        let toolbox = flags.toolbox()?;
        let snapshot = toolbox.snapshot();
        let suites =
            snapshot.suites(&self.names).map_err(|unknown| Failure::Usage(unknown.to_string()))?;

        let mut tally = if flags.json { Tally::as_json() } else { Tally::default() };
        for obstacle in snapshot.obstacles() {
            tally.fail("<toolbox>", &obstacle.to_string())?;
        }
        let budget = self.budget.or_those_of_a_call();
        let watch = budget.watch(Audit::default(), None)?;
        for suite in &suites {
            tally.enter(&suite.path, suites.len())?;
            let mut host = toolbox.admin().suite_host(&snapshot, suite)?;
            host.test_database.clone_from(&database);
            host.output = if self.verbose { Output::Streamed } else { Output::Hidden };
            host.stdout = if flags.json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
            host.stderr = Box::new(io::stderr());
            suite.check_results_on(&mut host);
            tally.run(&suite.program, host, budget.budgets())?;
            if tally.is_over_budget() {
                break;
            }
        }
        drop(watch);
        Ok(ExitCode::from(tally.conclude()?))
    }
}
