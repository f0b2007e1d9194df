//! `synsema fmt`
//!
//! Invariant: a file is replaced whole or not at all, and one that fails does not stop the others.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_compiler::{Loader, Project};
use synsema_toolbox::{Settings, Toolbox};

use crate::disk::{self, Disk, STANDARD_INPUT, STANDARD_INPUT_NAME};
use crate::failure::Failure;
use crate::find::Skip;
use crate::render::{self, defused};
use crate::survey::Survey;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema fmt --check .lampson/tools")]
pub(crate) struct Fmt {
    /// Files, and folders to search for `.syn` files; `-` formats standard input to standard output
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let ok = if !self.paths.iter().any(|path| path == Path::new(STANDARD_INPUT)) {
            self.files()?
        } else if self.paths.len() == 1 {
            self.standard_input()?
        } else {
            return Err(Failure::Usage("`-` cannot be given with other paths".to_owned()));
        };
        Ok(ExitCode::from(u8::from(!ok)))
    }

    fn standard_input(&self) -> Result<bool, Failure> {
        let name = Path::new(STANDARD_INPUT_NAME);
        let source = disk::read_source(io::stdin()).map_err(|it| Failure::unreadable(name, it))?;
        let project = Project::load(name, source, &Disk::default());
        let Some(formatted) = formatted(&project)? else { return Ok(false) };
        if !self.check {
            io::stdout().write_all(formatted.as_bytes())?;
        } else if formatted != project.entry().source().text() {
            self.announce(STANDARD_INPUT_NAME, false)?;
            return Ok(false);
        }
        Ok(true)
    }

    fn files(&self) -> Result<bool, Failure> {
        let survey = Survey::of(&self.paths, Skip::Ignored)?;
        if survey.files().is_empty() {
            return Err(Failure::Usage("found no `.syn` file to format".to_owned()));
        }
        let mut ok = true;
        let mut seen = BTreeSet::new();
        let mut stopped = BTreeSet::new();
        let settings = Settings::from_process();
        for path in survey.files() {
            let project = Project::alone(path, survey.source(path));
            let Some(formatted) = formatted(&project)? else {
                ok = false;
                continue;
            };
            let source = project.entry().source();
            // Through a link it is the target that is replaced, and only once.
            let real = survey.disk.locate(path).map_err(|it| Failure::unreadable(path, it))?;
            if formatted == source.text() || !seen.insert(real.clone()) {
                continue;
            }
            if self.check {
                ok = false;
            } else if let Err(failure) = disk::replace(&real, source.text(), &formatted) {
                failure.report();
                ok = false;
                continue;
            }
            let toolbox = Toolbox::that_approved_with(&real, source.sha256(), &settings);
            let toolbox = toolbox.unwrap_or_else(|error| {
                warn(&format!("cannot tell whether {} was approved: {error}", path.display()));
                None
            });
            self.announce(project.entry().path(), toolbox.is_some())?;
            stopped.extend(toolbox.map(Path::to_owned));
        }
        let verb = if self.check { "would be" } else { "is" };
        for toolbox in stopped {
            warn(&format!(
                "every tool in {} {verb} stopped until a person runs `synsema tools approve`",
                toolbox.display()
            ));
        }
        Ok(ok)
    }

    fn announce(&self, path: &str, was_approved: bool) -> io::Result<()> {
        let verb = if self.check { "Would format" } else { "Formatted" };
        let note = if was_approved { ", which was approved as it stood" } else { "" };
        writeln!(io::stdout(), "{verb} {}{note}", defused(&visible(path)))
    }
}

/// The new text of the entry file. If there is none, standard error is told why.
fn formatted(project: &Project) -> io::Result<Option<String>> {
    match project.formatted() {
        Ok(text) => Ok(Some(text)),
        Err(errors) => render::load_errors(&errors).map(|()| None),
    }
}

fn warn(message: &str) {
    // A warning that cannot be written is no reason to leave the other files as they are.
    _ = writeln!(io::stderr(), "warning: {}", defused(&visible(message)));
}
