//! `synsema disasm`

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use synsema_compiler::compile_portable;

use crate::disk::Disk;
use crate::failure::Failure;
use crate::{render, stored};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema disasm build/refund.synb")]
pub(crate) struct Disasm {
    /// A `.synb` file, or a source to compile
    file: PathBuf,
}

impl Disasm {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let unreadable = |error| Failure::unreadable(&self.file, error);
        let compiled = if stored::is_bytecode(&self.file) {
            Ok(stored::read_program(&self.file).map_err(unreadable)?)
        } else {
            compile_portable(&Disk::default().project(&self.file).map_err(unreadable)?)
        };
        match compiled {
            Ok(program) => {
                let mut out = BufWriter::new(io::stdout().lock());
                write!(out, "{}", program.listing())?;
                out.flush()?;
                Ok(ExitCode::SUCCESS)
            }
            Err(errors) => {
                render::load_errors(&errors)?;
                Ok(ExitCode::FAILURE)
            }
        }
    }
}
