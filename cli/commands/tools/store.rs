//! `synsema tools store`

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Subcommand;

use super::{ToolsFlags, audit};
use crate::failure::Failure;

#[derive(Subcommand)]
pub(super) enum Store {
    /// Copy the whole store into an empty one, and verify the log there
    #[command(
        after_help = "Example:\n  synsema tools store copy --toolbox shop --to postgres://synsema@db.shop.example/synsema"
    )]
    Copy {
        /// An SQLite file, or a `postgres://` URL
        #[arg(long, value_name = "URL|FILE")]
        to: OsString,
    },
}

impl Store {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let Self::Copy { to } = self;
        let copied_log = flags.toolbox()?.admin().copy_store(&to.into())?;
        let mut out = io::stdout().lock();
        if !flags.json {
            writeln!(out, "The store is copied. The original is unchanged; use only one of them.")?;
        }
        audit::verify(&mut out, &copied_log, None, flags.json)
    }
}
