//! `synsema compile`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_compiler::manifest::Manifest;
use synsema_compiler::{CheckOptions, Project, compile_portable, entry_points};

use super::manifest::{check_alone, options, tell_errors};
use crate::failure::Failure;
use crate::find::Skip;
use crate::render::defused;
use crate::stored;
use crate::survey::Survey;

/// Write the bytecode and the manifest of each tool or program that has no check errors
#[derive(Args)]
#[command(after_help = "Example:\n  synsema compile .lampson/tools -o build")]
pub(crate) struct Compile {
    /// Files, and folders to search for `.syn` files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for `NAME.synb` and `NAME.manifest.json`
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

impl Compile {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let (projects, options) = (Survey::of(&self.paths, Skip::Ignored)?.projects(), options());
        let mut all_written = true;
        for (name, project) in by_name(entry_points(&projects, &options))? {
            if self.write(project, &options)? {
                writeln!(io::stdout(), "Compiled {}", defused(&visible(name)))?;
            } else {
                writeln!(io::stderr(), "Skipped {}, which has errors", defused(&visible(name)))?;
                all_written = false;
            }
        }
        Ok(ExitCode::from(u8::from(!all_written)))
    }

    /// Whether the project was free of errors, and so was written.
    fn write(&self, project: &Project, options: &CheckOptions) -> Result<bool, Failure> {
        let findings = check_alone(project, options);
        if tell_errors(&findings)? {
            return Ok(false);
        }
        match compile_portable(project).and_then(|it| Ok((it, Manifest::new(project, &findings)?)))
        {
            Ok((program, manifest)) => {
                stored::write(&self.output, &program, &manifest).map_err(|error| {
                    io::Error::other(format!("{}: {error}", self.output.display()))
                })?;
                Ok(true)
            }
            Err(errors) => Ok(tell_errors(&errors).map(|_| false)?),
        }
    }
}

/// Refuses two programs of one name, since one's files would replace the other's.
fn by_name(projects: Vec<&Project>) -> Result<BTreeMap<&str, &Project>, Failure> {
    let mut named = BTreeMap::new();
    for project in projects {
        let name = project.name();
        let (first, second) = (named.entry(name).or_insert(project).entry(), project.entry());
        if !Arc::ptr_eq(first.source(), second.source()) {
            let (first, second) = (first.path(), second.path());
            return Err(Failure::Usage(format!(
                "{first} and {second} are both named `{name}`; compile them to different folders"
            )));
        }
    }
    if named.is_empty() {
        return Err(Failure::Usage("found no tool or program to compile".to_owned()));
    }
    Ok(named)
}
