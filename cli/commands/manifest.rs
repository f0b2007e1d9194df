//! `synsema manifest`

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::slice;

use clap::Args;
use synsema_compiler::{CheckOptions, Diagnostic, Project, Severity, check, manifest};

use crate::disk::Disk;
use crate::failure::{Failure, cannot_read};
use crate::render;
use crate::survey::check_options;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema manifest .lampson/tools/refund.syn")]
pub(crate) struct Manifest {
    /// The entry file
    file: PathBuf,
}

impl Manifest {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let project = Disk::default().project(&self.file);
        let project = project.map_err(|error| Failure::Usage(cannot_read(&self.file, error)))?;
        let findings = check_alone(&project, &options());
        tell_errors(&findings)?;
        let Ok(manifest) = manifest::Manifest::new(&project, &findings) else {
            return Ok(ExitCode::FAILURE);
        };
        io::stdout().write_all(manifest.to_json().map_err(io::Error::from)?.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

/// No flag or variable has a say in these, so none has a say in a manifest's warnings.
pub(super) fn options() -> CheckOptions {
    let mut options = check_options();
    options.home = None;
    options
}

/// A manifest must not depend on which other files were named with its own.
pub(super) fn check_alone(project: &Project, options: &CheckOptions) -> Vec<Diagnostic> {
    check(slice::from_ref(project), options)
}

/// Shows the errors among the findings on standard error, and says whether there were any.
pub(super) fn tell_errors(findings: &[Diagnostic]) -> io::Result<bool> {
    let errors: Vec<_> =
        findings.iter().filter(|it| it.severity == Severity::Error).cloned().collect();
    let stderr = io::stderr();
    render::drawn(&mut stderr.lock(), &errors, render::wants_colour(&stderr))?;
    Ok(!errors.is_empty())
}
