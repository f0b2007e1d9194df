//! The flags with which `run` and `test` bound what a program may spend.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsFd;
use std::time::Duration;

use clap::Args;
use synsema_runtime::{Audit, Budgets, Limit, Watch};
use synsema_toolbox::{MEMORY_BUDGET_BYTES, TIME_BUDGET};

use super::report::Record;
use crate::render;

#[derive(Args)]
#[command(next_help_heading = "Budgets (exceeding a budget ends the run with status 3)")]
pub(super) struct BudgetFlags {
    /// Wall time, loading and waiting included
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Heap bytes held at one time, such as `64M`
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,
    /// Steps: one for each call and each turn of a loop
    #[arg(long, value_name = "N")]
    fuel: Option<u64>,
    /// Bytes printed to standard output and standard error together, such as `10K`
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_output: Option<usize>,
}

impl BudgetFlags {
    /// With a call's time and memory where no flag gives them.
    pub(super) fn or_those_of_a_call(self) -> Self {
        let timeout = self.timeout.or(Some(TIME_BUDGET));
        let max_memory = self.max_memory.or(Some(MEMORY_BUDGET_BYTES));
        Self { timeout, max_memory, ..self }
    }

    /// The budgets that the machine keeps by itself.
    pub(super) fn budgets(&self) -> Budgets {
        let mut budgets = Budgets::default();
        budgets.fuel = self.fuel;
        budgets.output = self.max_output;
        budgets
    }

    /// Starts the budgets of time and memory. Passing one is told by a report of `record` if there
    /// is one, and otherwise on standard error.
    pub(super) fn watch(&self, audit: Audit, record: Option<Record>) -> io::Result<Watch> {
        // The last words can neither allocate nor lock, so all that they need is made here, down
        // to a handle of their own on the stream.
        let stream = match record {
            Some(_) => io::stdout().as_fd().try_clone_to_owned()?,
            None => io::stderr().as_fd().try_clone_to_owned()?,
        };
        let mut stream = BufWriter::new(File::from(stream));
        let time = render::runtime_error(&Limit::Time.into());
        let memory = render::runtime_error(&Limit::Memory.into());
        Watch::start(self.timeout, self.max_memory, move |limit| {
            let message = if limit == Limit::Time { &time } else { &memory };
            // If the streams are gone, the status is all that is left to say it.
            _ = match &record {
                Some(record) => record.report(&mut stream, Limit::STATUS, &[message], 0),
                None => writeln!(stream, "{message}").and_then(|()| stream.flush()),
            };
            _ = audit.finish(Limit::STATUS);
        })
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0);
    let seconds = seconds.ok_or("expected a number above zero, such as `10` or `0.5`")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn size(text: &str) -> Result<usize, &'static str> {
    const UNITS: [([char; 2], usize); 3] =
        [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20), (['G', 'g'], 1 << 30)];
    let with_unit = |&(letter, unit)| Some((text.strip_suffix::<[char; 2]>(letter)?, unit));
    let (count, unit) = UNITS.iter().find_map(with_unit).unwrap_or((text, 1));
    let count: usize = (count.parse())
        .map_err(|_| "expected a whole number of bytes, or one with K, M or G, such as `64M`")?;
    count.checked_mul(unit).ok_or("that is more bytes than can be counted")
}
