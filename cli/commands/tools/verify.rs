//! `synsema tools verify`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;

use super::{ToolsFlags, status};
use crate::failure::Failure;
use crate::render::{self, defused};

#[derive(Args)]
#[command(
    after_help = "Example:\n  synsema tools verify --signers allowed_signers --toolbox bakery"
)]
pub(super) struct Verify {
    /// If they verify, write stock Lampson's record, so that the tools run there
    #[arg(long)]
    lampson: bool,
}

impl Verify {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        if toolbox.settings().signers.is_none() {
            let message = "say whose signatures count, with `--signers FILE` or SYNSEMA_SIGNERS";
            return Err(Failure::Usage(message.to_owned()));
        }
        let status = toolbox.admin().verify(self.lampson)?;

        let mut out = io::stdout().lock();
        if flags.json {
            render::json(&mut out, &status)?;
        } else {
            for line in status::verdict(&status) {
                writeln!(out, "{}", defused(&visible(&line)))?;
            }
        }
        Ok(ExitCode::from(u8::from(!status.ready)))
    }
}
