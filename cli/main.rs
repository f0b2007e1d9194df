//! The `synsema` command: arguments in, rendering out.
//!
//! Invariant: standard output carries only a command's result. The status is 0 for success, 1 when
//! a program or a check fails, 2 for wrong usage, and 3 when a program passes a budget.
#![forbid(unsafe_code)]
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the edge")]

mod commands;
mod disk;
mod failure;
mod find;
mod policies;
mod render;
mod stored;
mod survey;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use synsema_runtime::CountingAllocator;

use commands::{
    caps, check, code_check, compile, completions, disasm, explain, fmt, manifest, outline, run,
    sha, test, tools,
};
use failure::Failure;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// Runs and checks Synsema tools, which can do no more than their `require` lines declare.
#[derive(Parser)]
#[command(
    name = "synsema",
    display_name = "Synsema",
    version = concat!("v", env!("CARGO_PKG_VERSION"), "\nlanguage version 0.6.64"),
    after_help = "Example:\n  synsema run hello.syn"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

// Only the command that is named has its flags built, which spares every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run a program, which can reach only what its top-level `require` lines declare
    Run(run::Run),
    /// Run each file's top level, then its `test` blocks
    Test(test::Test),
    /// Find faults, missing grants and risky ones, without running anything
    Check(check::Check),
    /// Say why a rule of `check` exists, with a wrong and a right example
    Explain(explain::Explain),
    /// Set the indentation, spacing and blank lines of source files
    Fmt(fmt::Fmt),
    /// Write the bytecode and the manifest of each tool or program that has no check errors
    Compile(compile::Compile),
    /// Print what a tool or program can touch, and the hash that an approval refers to
    Manifest(manifest::Manifest),
    /// List a program's instructions, with the capability that each effect needs
    Disasm(disasm::Disasm),
    /// Approve a folder of tools, call them, and read what they did
    Tools(Box<tools::Tools>),
    /// Describe source files for scripts, without running them
    #[command(subcommand, after_help = "Example:\n  synsema code outline stock.syn --json")]
    Code(Code),
    /// Serve an editor with the Language Server Protocol, on standard input and output
    #[command(after_help = "Example:\n  synsema lsp")]
    Lsp {
        /// Changes nothing; some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that makes a shell complete these commands and their flags
    Completions(completions::Completions),
    /// Print this program's version, and that of the language it follows
    #[command(after_help = "Example:\n  synsema version")]
    Version,
    /// Serve one call for `tools call`, which starts this
    #[command(name = synsema_toolbox::WORKER_COMMAND, hide = true)]
    Worker,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Code {
    /// List what files declare: intent, grants, imports, tasks and their parameters
    Outline(outline::Outline),
    /// List the capabilities that each task needs, and those that no `require` line grants
    Caps(caps::CodeCaps),
    /// Print the hash of a program, which covers its file and every module that it uses
    Sha(sha::Sha),
    /// Fail only on what stops a file from loading, and give the other findings as warnings
    Check(code_check::CodeCheck),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Run(command) => command.execute(),
        Command::Test(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Fmt(command) => command.execute(),
        Command::Compile(command) => command.execute(),
        Command::Manifest(command) => command.execute(),
        Command::Disasm(command) => command.execute(),
        Command::Code(Code::Outline(command)) => command.execute(),
        Command::Code(Code::Caps(command)) => command.execute(),
        Command::Code(Code::Sha(command)) => command.execute(),
        Command::Code(Code::Check(command)) => command.execute(),
        Command::Tools(command) => command.execute(),
        Command::Explain(command) => command.execute(),
        Command::Lsp { .. } => synsema_lsp::serve().map_err(Failure::from),
        Command::Completions(command) => command.execute(&Arguments::command()),
        Command::Version => version(),
        Command::Worker => worker(),
    };
    result.unwrap_or_else(Failure::report)
}

fn worker() -> Result<ExitCode, Failure> {
    synsema_toolbox::serve_call()?;
    synsema_runtime::Watch::exit(0)
}

fn version() -> Result<ExitCode, Failure> {
    io::stdout().write_all(Arguments::command().render_version().as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
