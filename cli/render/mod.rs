//! Diagnostics and errors, for a terminal or a log.
//!
//! Invariant: no text that came from a source or a file name is written without being escaped, so
//! a hostile file cannot move the cursor, reorder a line or forge another.

mod drawing;
mod excerpt;
mod github;
mod json;
mod lines;
mod markdown;
mod report;
mod sarif;

use std::env;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

pub(crate) use excerpt::sentence;
pub(crate) use github::{annotation, defused};
pub(crate) use json::{findings, json, json_line, spaced_json_line};
pub(crate) use lines::{command_error, load_error, located, runtime_error, short, test_failure};
pub(crate) use markdown::markdown;
pub(crate) use report::report;
pub(crate) use sarif::sarif;
use synsema_bytecode::escape::visible;
use synsema_compiler::Diagnostic;

/// Nobody reads more drawings than this, and each costs time in proportion to its file.
const MAX_DRAWINGS: usize = 50;

/// A program that does not load shows this many faults. `check` shows them all.
const MAX_LOAD_ERRORS: usize = 5;

/// Draws diagnostics under the source that they point at. In a flood, the later ones get a line.
pub(crate) fn drawn(out: &mut impl Write, all: &[Diagnostic], colour: bool) -> io::Result<()> {
    for diagnostic in all.iter().take(MAX_DRAWINGS) {
        drawing::draw(out, diagnostic, colour)?;
    }
    all.iter().skip(MAX_DRAWINGS).try_for_each(|diagnostic| short(out, diagnostic))
}

/// Says on standard error why a program does not load. Only a terminal gets drawings: a pipe may
/// lead to a model, which needs the fault and not the source.
pub(crate) fn load_errors(errors: &[Diagnostic]) -> io::Result<()> {
    let stderr = io::stderr();
    let mut out = BufWriter::new(stderr.lock());
    for error in errors.iter().take(MAX_LOAD_ERRORS) {
        if stderr.is_terminal() {
            drawing::draw(&mut out, error, wants_colour(&stderr))?;
        } else {
            writeln!(out, "{}", load_error(error))?;
        }
    }
    if let Some(more @ 1..) = errors.len().checked_sub(MAX_LOAD_ERRORS) {
        writeln!(out, "and {more} more, which `synsema check` lists")?;
    }
    out.flush()
}

/// Writes warnings about a program that is about to run.
pub(crate) fn notices(warnings: &[Diagnostic]) {
    for warning in warnings {
        // A notice that cannot be written is no reason to keep the program from running.
        _ = writeln!(io::stderr(), "warning: {}", located(warning));
    }
}

/// Writes warnings about a toolbox to standard error.
pub(crate) fn warnings(warnings: &[String]) -> io::Result<()> {
    for warning in warnings {
        writeln!(io::stderr(), "warning: {}", defused(&visible(warning)))?;
    }
    Ok(())
}

pub(crate) fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|kind| kind != "dumb")
}

/// A service matches findings to a repository by their paths from its root, where the check runs.
fn from_working_directory(file: &str) -> &str {
    let path = Path::new(file);
    let start = if path.is_absolute() { env::current_dir().ok() } else { Some(".".into()) };
    start.and_then(|start| path.strip_prefix(start).ok()?.to_str()).unwrap_or(file)
}
