//! The standard streams.
//!
//! Invariant: a line is written whole and at once, so nothing that was printed is lost when a run is
//! killed. A stream that cannot be written ends the run, since a loop could print into it for ever.
//! A line that would pass the output budget is not written at all.

use std::io::Write;

use synsema_bytecode::capability::{Capability, Use};
use synsema_bytecode::escape::visible;

use super::{Gate, Output};
use crate::error::{Cause, Limit, Result};

const STDOUT: Use = Use::unscoped(Capability::Stdout);

impl Gate {
    pub(crate) fn limit_output(&mut self, bytes: Option<usize>) {
        self.output_left = bytes.unwrap_or(usize::MAX);
    }

    /// Prints a line to standard output.
    pub(crate) fn print(&mut self, line: String) -> Result<()> {
        self.check("print", &STDOUT)?;
        self.spend_output(line.len() + 1)?;
        match self.host.output {
            Output::Streamed => write(&mut self.host.stdout, &(line + "\n"))?,
            Output::Captured => self.captured.push(line),
            Output::Hidden => {}
        }
        Ok(())
    }

    /// Prints a line to standard error.
    pub(crate) fn eprint(&mut self, line: String) -> Result<()> {
        self.check("eprint", &STDOUT)?;
        self.spend_output(line.len() + 1)?;
        match self.host.output {
            Output::Streamed | Output::Captured => write(&mut self.host.stderr, &(line + "\n")),
            Output::Hidden => Ok(()),
        }
    }

    /// Runs the `log` statement.
    pub(crate) fn log(&mut self, message: &str) -> Result<()> {
        self.check("log", &STDOUT)?;
        let line = format!("[LOG] {message}");
        self.spend_output(line.len() + 1)?;
        match self.host.output {
            Output::Streamed => write(&mut self.host.stderr, &(line + "\n"))?,
            Output::Captured => self.captured.push(line),
            Output::Hidden => {}
        }
        Ok(())
    }

    /// Reads a line of standard input without its line end; `None` at the end of the input.
    pub(crate) fn read_line(&mut self, prompt: Option<&str>) -> Result<Option<String>> {
        if let Some(prompt) = prompt {
            self.check("read_line", &STDOUT)?;
            if self.host.output == Output::Streamed {
                self.spend_output(prompt.len())?;
                write(&mut self.host.stdout, prompt)?;
            }
        }
        let mut bytes = Vec::new();
        if let Err(fault) = self.host.stdin.read_until(b'\n', &mut bytes) {
            fail!("read_line: cannot read the input: {fault}");
        }
        // Even an empty line has its line end, so only the end of the input gives no line.
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.lines().next().map(str::to_owned))
    }

    /// As [`warn`](Self::warn), unless this run has said the same before.
    pub(crate) fn warn_once(&mut self, message: String) {
        if !self.warnings.contains(&message) {
            self.warn(&message);
            self.warnings.insert(message);
        }
    }

    /// Tells whoever runs the program about a fault that does not stop it. This is the runtime
    /// speaking, so it needs no grant, and a warning that cannot be written is lost.
    pub(crate) fn warn(&mut self, message: &str) {
        let line = format!("warning: {}\n", visible(message));
        // A program can cause warnings in a loop, so they count against its budget.
        if self.spend_output(line.len()).is_ok() {
            _ = write(&mut self.host.stderr, &line);
        }
    }

    fn spend_output(&mut self, bytes: usize) -> Result<()> {
        self.output_left = self.output_left.checked_sub(bytes).ok_or(Limit::Output)?;
        Ok(())
    }
}

fn write(stream: &mut dyn Write, text: &str) -> Result<()> {
    let failed = |fault| Cause::Fatal(format!("cannot write the output: {fault}"));
    stream.write_all(text.as_bytes()).map_err(failed)?;
    stream.flush().map_err(failed)?;
    Ok(())
}
