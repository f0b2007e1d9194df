//! `synsema check`

use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use synsema_compiler::Severity;

use crate::disk::Disk;
use crate::failure::Failure;
use crate::find::{self, Skip};
use crate::render;

/// Report what would stop files from loading, and `require` lines that grant nothing
#[derive(Args)]
#[command(after_help = "Example:\n  synsema check .lampson/tools")]
pub(crate) struct Check {
    /// Files, and folders to search for `.syn` files
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to show each fault
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// With the source that it points at
    Human,
    /// On one line
    Short,
}

impl Check {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let disk = ManuallyDrop::new(Disk::default());
        let mut projects = ManuallyDrop::new(Vec::new());
        let mut unreadable = 0;
        for path in &self.paths {
            for file in find::sources(path, Skip::Ignored)? {
                match disk.project(&file) {
                    Ok(project) => projects.push(project),
                    Err(error) => {
                        Failure::unreadable(&file, error).report();
                        unreadable += 1;
                    }
                }
            }
        }
        let files = projects.len() + unreadable;
        if files == 0 {
            return Err(Failure::Usage("found no `.syn` file to check".to_owned()));
        }

        let mut options = synsema_compiler::CheckOptions::default();
        options.working_directory = std::env::current_dir().ok();
        let diagnostics = synsema_compiler::check(&projects, &options);
        let warnings = diagnostics.iter().filter(|it| it.severity == Severity::Warning).count();
        let errors = diagnostics.len() - warnings + unreadable;
        let mut out = BufWriter::new(io::stdout().lock());
        match self.format {
            Format::Human => {
                render::drawn(&mut out, &diagnostics, render::wants_colour(&io::stdout()))?;
                let (files, warnings) = (count(files, "file"), count(warnings, "warning"));
                writeln!(out, "Checked {files}: {}, {warnings}", count(errors, "error"))?;
            }
            Format::Short => diagnostics.iter().try_for_each(|it| render::short(&mut out, it))?,
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(errors > 0)))
    }
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
