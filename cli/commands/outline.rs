//! `synsema code outline`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;
use synsema_bytecode::escape::visible;
use synsema_compiler::outline;

use super::code_flags::{CodeFlags, name_from_root, print_json};
use crate::disk::Disk;
use crate::failure::Failure;
use crate::find::{self, Skip};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema code outline stock.syn --json")]
pub(crate) struct Outline {
    /// A file or folder under the root
    #[arg(default_value = ".")]
    path: PathBuf,
    /// In JSON, give each of several files its whole outline instead of a summary
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    flags: CodeFlags,
}

#[derive(Serialize)]
struct Report<T> {
    files: Vec<T>,
    brief: bool,
}

impl Outline {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        self.flags.enter_root()?;
        let disk = Disk::default();
        let mut sources = Vec::new();
        for path in find::sources(&self.path, Skip::Generated)? {
            let source = disk.source(&path).map_err(|error| Failure::unreadable(&path, error))?;
            sources.push((name_from_root(&path), source));
        }

        let files = sources.iter().map(|(name, source)| (name.as_str(), &**source));
        if !self.flags.json {
            let mut out = BufWriter::new(io::stdout().lock());
            for (name, source) in files {
                writeln!(out, "{}", visible(name))?;
                for (line, declaration) in outline::Outline::new(name, source).summary() {
                    writeln!(out, "{line:>5}  {}", visible(&declaration))?;
                }
            }
            out.flush()?;
        } else if sources.len() > 1 && !self.full {
            print_json(&Report { files: outline::briefs(files), brief: true })?;
        } else {
            let files = files.map(|(name, source)| outline::Outline::new(name, source)).collect();
            print_json(&Report { files, brief: false })?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
