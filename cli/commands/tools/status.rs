//! `synsema tools status`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;

use super::ToolsFlags;
use crate::failure::Failure;

/// Show each tool's state, hash and ceiling, and whether the toolbox can run
#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools status --json")]
pub(super) struct Status {}

impl Status {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        writeln!(io::stdout(), "digest {}", flags.toolbox()?.snapshot().digest())?;
        Ok(ExitCode::FAILURE)
    }
}
