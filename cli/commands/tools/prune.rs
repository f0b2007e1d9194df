//! `synsema tools prune`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use clap::Args;
use synsema_toolbox::Pruned;

use super::ToolsFlags;
use super::audit::moment;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools prune --before 90d --archive audit-2026.jsonl")]
pub(super) struct Prune {
    /// Remove what is older than this: `2026-03-01` or `2026-03-01T09:30:00Z` in UTC, or an age such as `90d`
    #[arg(long, value_name = "TIME", value_parser = moment)]
    before: SystemTime,
    /// First add it to this file, as lines of JSON
    #[arg(long, value_name = "FILE")]
    archive: Option<PathBuf>,
}

impl Prune {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let pruned = toolbox.admin().prune(
            self.before,
            self.archive.as_deref(),
            &toolbox.settings().user,
        )?;
        let mut out = io::stdout().lock();
        if flags.json {
            render::json_line(&mut out, &pruned)?;
        } else {
            let Pruned { plans, entries, private_reads, .. } = pruned;
            let plan_noun = if plans == 1 { "plan" } else { "plans" };
            let entry_noun = if entries == 1 { "entry" } else { "entries" };
            writeln!(out, "Removed {plans} {plan_noun} and {entries} audit {entry_noun}.")?;
            if private_reads > 0 {
                let noun = if private_reads == 1 { "read" } else { "reads" };
                writeln!(
                    out,
                    "Conversations no longer hold {private_reads} {noun} of private data."
                )?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
