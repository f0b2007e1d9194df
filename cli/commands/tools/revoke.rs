//! `synsema tools revoke`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::ToolsFlags;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools revoke")]
pub(super) struct Revoke {
    /// Also empty stock Lampson's record, so that the tools stop there
    #[arg(long)]
    lampson: bool,

    /// Withdraw only the signed approvals that are older than this folder's
    #[arg(long, conflicts_with = "lampson")]
    older: bool,
}

impl Revoke {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let admin = toolbox.admin();
        // A fault of either record must not leave the other in force.
        let in_lampson = if self.lampson { admin.revoke_in_lampson() } else { Ok(()) };
        let user = &toolbox.settings().user;
        let revoked = if self.older { admin.revoke_older(user)? } else { admin.revoke(user)? };
        if flags.json {
            render::json(&mut io::stdout(), &json!({"revoked": revoked}))?;
        } else if self.older {
            writeln!(io::stdout(), "Every approval that was signed before this one is withdrawn.")?;
        } else if revoked {
            writeln!(io::stdout(), "The approval is withdrawn, and every tool is stopped.")?;
        } else {
            writeln!(io::stdout(), "The toolbox had no approval.")?;
        }
        in_lampson?;
        Ok(ExitCode::SUCCESS)
    }
}
