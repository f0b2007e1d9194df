//! `synsema run`
//!
//! A host starts one process for each tool call, so nothing here is freed: the exit does it at once.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use synsema_bytecode::Program;
use synsema_compiler::{Diagnostic, Project};
use synsema_runtime::{Budgets, Cause, Confinement, Error, Gate, Output, Watch};

use super::budget_flags::BudgetFlags;
use super::host_flags::HostFlags;
use super::report::Record;
use super::wall_flag::WallFlag;
use crate::disk::{Disk, STANDARD_INPUT, STANDARD_INPUT_NAME, read_source};
use crate::failure::{Failure, cannot_read};
use crate::{render, stored};

#[derive(Args)]
#[command(
    args_override_self = true,
    after_help = "Example:\n  synsema run --cap-set stdout,net=shop.example stock.syn bread"
)]
pub(crate) struct Run {
    /// The program, as source or `.synb`, or `-` to read source from standard input
    file: PathBuf,
    /// What `args()` gives; write `--` before any that starts with a dash
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    #[command(flatten)]
    host: HostFlags,
    #[command(flatten)]
    wall: WallFlag,
    /// How to give the result
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    // Scripts written for other runtimes pass these two, and neither changes a result.
    #[arg(long, hide = true)]
    jitless: bool,
    #[arg(long, hide = true)]
    explain: bool,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// Print as the program runs
    Human,
    /// Print one JSON object at the end
    Json,
}

/// How a run ended.
enum Ending {
    Status(u8),
    Unreadable(String),
    NotLoaded(Vec<Diagnostic>),
    Failed(Error),
}

impl Run {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let mut host = self.host.host()?;
        let audit = self.host.open_audit()?;
        host.audit = audit.clone();
        host.confinement =
            if self.wall.no_kernel_wall { Confinement::Waived } else { Confinement::Ceiling };
        host.args = self.arguments;
        if self.file == Path::new(STANDARD_INPUT) {
            // A terminal would go on giving lines after the end of the source.
            host.stdin = Box::new(io::empty());
        }
        if self.format == Format::Json {
            host.output = Output::Captured;
        }

        let mut gate = ManuallyDrop::new(Gate::new(host));
        let record = (self.format == Format::Json)
            .then(|| Record { output: gate.output(), audit: audit.keep_entries() });
        let watch = self.budget.watch(audit.clone(), record.clone())?;
        let (ending, steps) = load_and_run(&self.file, &mut gate, self.budget.budgets());
        let errors = ending.errors();
        drop(watch);

        let exit = ending.status();
        let printed = match (record, &ending) {
            (Some(record), _) => {
                record.report(&mut BufWriter::new(io::stdout()), exit, &errors, steps)
            }
            (None, Ending::NotLoaded(errors)) => render::load_errors(errors),
            (None, _) => errors.iter().try_for_each(|line| writeln!(io::stderr(), "{line}")),
        };
        audit.finish(exit).and(printed).and_then(|()| io::stdout().flush())?;
        Watch::exit(exit)
    }
}

fn load(file: &Path) -> Result<Program, Ending> {
    let unreadable = |name, error| Ending::Unreadable(cannot_read(name, error));
    if stored::is_bytecode(file) {
        return stored::read_program(file).map_err(|error| unreadable(file, error));
    }
    // The file is opened as it is given, so that it may be a pipe such as `<(…)`.
    let (name, source) = match file.to_str() {
        Some(STANDARD_INPUT) => (Path::new(STANDARD_INPUT_NAME), read_source(io::stdin())),
        _ => (file, File::open(file).and_then(read_source)),
    };
    let source = source.map_err(|error| unreadable(name, error))?;
    let project = ManuallyDrop::new(Project::load(name, source, &Disk::default()));
    let program = synsema_compiler::compile(&project).map_err(Ending::NotLoaded)?;
    // A host that pipes in the source joins both streams, and a notice would spoil the result.
    if file != Path::new(STANDARD_INPUT) {
        render::notices(&project.deprecations());
    }
    Ok(program)
}

fn load_and_run(file: &Path, gate: &mut Gate, budgets: Budgets) -> (Ending, u64) {
    let program = match load(file) {
        Ok(program) => ManuallyDrop::new(program),
        Err(ending) => return (ending, 0),
    };
    let outcome = synsema_runtime::run(&program, gate, budgets);
    let ending = match outcome.result {
        Ok(()) => Ending::Status(0),
        Err(error) => match *error.cause() {
            Cause::Exit(status) => Ending::Status(status),
            _ => Ending::Failed(error),
        },
    };
    (ending, outcome.steps)
}

impl Ending {
    fn status(&self) -> u8 {
        match self {
            Self::Status(status) => *status,
            Self::Unreadable(_) | Self::NotLoaded(_) => 1,
            Self::Failed(error) => error.exit_status(),
        }
    }

    fn errors(&self) -> Vec<String> {
        match self {
            Self::Status(_) => Vec::new(),
            Self::Unreadable(message) => vec![render::command_error(message)],
            Self::NotLoaded(errors) => errors.iter().map(render::load_error).collect(),
            Self::Failed(error) => vec![render::runtime_error(error)],
        }
    }
}
