//! Workflow commands, which GitHub Actions reads from a step's output.
//!
//! Invariant: a finding is one command on one line, whatever its file is called or holds.

use std::io::{self, Write};

use synsema_bytecode::escape::visible;
use synsema_compiler::Diagnostic;

use super::excerpt::with_help;

/// `::error file=…,line=…,title=rule::message`
pub(crate) fn annotation(out: &mut impl Write, diagnostic: &Diagnostic) -> io::Result<()> {
    let place = &diagnostic.primary.place;
    let start = place.start();
    let end = place.end();
    let file = property(&visible(super::from_working_directory(&place.path)));
    let mut position = format!("line={},endLine={}", start.line, end.line);
    // GitHub takes columns only within one line.
    if start.line == end.line {
        position += &format!(",col={},endColumn={}", start.column, end.column);
    }
    let level = if diagnostic.rule.is_note { "notice" } else { diagnostic.severity.name() };
    let rule = diagnostic.rule.name;
    let message = data(&with_help(diagnostic));
    let command = format!("::{level} file={file},{position},title={rule}::{message}");
    writeln!(out, "{}", without_old_commands(&command))
}

/// Text for a log, in which the runner will find no command. It looks for `::` at the start of a
/// line, where only a file's name can put it.
pub(crate) fn defused(text: &str) -> String {
    let prefix = if text.trim_start().starts_with("::") { "./" } else { "" };
    format!("{prefix}{}", without_old_commands(text))
}

/// The runner also obeys `##[command]`, anywhere in a line.
fn without_old_commands(text: &str) -> String {
    text.replace("##[", r"##\[")
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
