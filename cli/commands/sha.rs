//! `synsema code sha`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_compiler::ProjectFile;

use super::code_flags::{CodeFlags, name_from_root, print_json};
use crate::disk::Disk;
use crate::failure::{Failure, cannot_read};
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema code sha stock.syn")]
pub(crate) struct Sha {
    /// The entry file, under the root
    file: PathBuf,
    #[command(flatten)]
    flags: CodeFlags,
}

impl Sha {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        self.flags.enter_root()?;
        let project = Disk::default().project(&self.file);
        let project = project.map_err(|error| Failure::Usage(cannot_read(&self.file, error)))?;
        let hash = match project.program_sha() {
            Ok(hash) => hash.to_string(),
            Err(errors) => {
                render::load_errors(&errors)?;
                return Ok(ExitCode::FAILURE);
            }
        };
        if self.flags.json {
            let describe = |module: &ProjectFile| {
                let path = name_from_root(Path::new(module.path()));
                json!({"path": path, "sha256": module.source().sha256().to_string()})
            };
            let modules: Vec<_> = project.modules().iter().map(describe).collect();
            print_json(&json!({"program_sha": hash, "modules": modules}))?;
        } else {
            writeln!(io::stdout(), "{hash}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
