//! Asking the person at the terminal. With `--json` that is done on standard error, since JSON
//! keeps standard output to itself.

use std::io::{self, BufRead, IsTerminal, Write};

use synsema_toolbox::Report;

use super::ToolsFlags;
use crate::render;

pub(super) fn can_ask(flags: &ToolsFlags) -> bool {
    let is_seen = if flags.json { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
    is_seen && io::stdin().is_terminal()
}

/// Shows what the question is about.
pub(super) fn show(report: &Report, flags: &ToolsFlags) -> io::Result<()> {
    if flags.json {
        render::report(&mut io::stderr(), report)
    } else {
        render::report(&mut io::stdout(), report)
    }
}

/// Only a yes and Enter counts.
pub(super) fn is_yes(verb: &str, flags: &ToolsFlags) -> io::Result<bool> {
    let terminal: &mut dyn Write = if flags.json { &mut io::stderr() } else { &mut io::stdout() };
    write!(terminal, "{verb}? [y/N] ")?;
    terminal.flush()?;
    let mut answer = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut answer)?;
    answer.make_ascii_lowercase();
    Ok(matches!(answer.strip_suffix(b"\n").map(<[u8]>::trim_ascii), Some(b"y" | b"yes")))
}
