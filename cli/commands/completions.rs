//! `synsema completions`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Args, Command};
use clap_complete::Shell;

use crate::failure::Failure;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema completions fish > \
    ~/.config/fish/completions/synsema.fish")]
pub(crate) struct Completions {
    /// The shell that will read it
    shell: Shell,
}

impl Completions {
    pub(crate) fn execute(self, root: &Command) -> Result<ExitCode, Failure> {
        // The generator would offer hidden commands too.
        let shown = root.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
        let mut offered =
            Command::new("synsema").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
        // It panics when a write fails, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut offered, root.get_name(), &mut script);
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
