//! `synsema code caps`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_compiler::outline::{self, Caps};

use super::code_flags::{CodeFlags, name_from_root, print_json};
use crate::disk::Disk;
use crate::failure::Failure;
use crate::find::{self, Skip};
use crate::survey::check_options;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema code caps stock.syn --json")]
pub(crate) struct CodeCaps {
    /// A file or folder under the root
    #[arg(default_value = ".")]
    path: PathBuf,
    #[command(flatten)]
    flags: CodeFlags,
}

impl CodeCaps {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        self.flags.enter_root()?;
        let disk = Disk::default();
        let load = |path: &PathBuf| {
            let name = PathBuf::from(name_from_root(path));
            disk.project(&name).map_err(|error| Failure::unreadable(path, error))
        };
        let asked = find::sources(&self.path, Skip::Generated)?;
        let projects: Vec<_> = asked.iter().map(load).collect::<Result<_, _>>()?;
        // A file that was not asked about and cannot be read imports nothing.
        let under_root = find::sources(".".as_ref(), Skip::Generated).unwrap_or_default();
        let others: Vec<_> = under_root.iter().flat_map(load).collect();

        let files = outline::caps(&projects, &others, &check_options());
        if self.flags.json {
            print_json(&json!({ "files": files }))?;
        } else {
            let mut out = BufWriter::new(io::stdout().lock());
            let mut lines = files.iter().flat_map(Caps::summary);
            lines.try_for_each(|line| writeln!(out, "{}", visible(&line)))?;
            out.flush()?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
