//! `synsema compile`

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_compiler::manifest::Manifest;
use synsema_compiler::{Diagnostic, Project, ProjectFile, compile_portable, entry_points};
use synsema_toolbox::{Snapshot, Tool, Toolbox};

use super::manifest::{check_alone, options, tell_errors};
use crate::failure::Failure;
use crate::find::Skip;
use crate::render::defused;
use crate::stored::{self, Artifacts};
use crate::survey::Survey;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema compile .lampson/tools -o build")]
pub(crate) struct Compile {
    /// Files, and folders to search for `.syn` files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for `NAME.synb`, `NAME.manifest.json` and a toolbox's `toolbox.json`
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Write nothing, and fail if the folder is not what would be written
    #[arg(long)]
    check: bool,
}

impl Compile {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        let mut all = Artifacts::new();
        let mut is_sound = true;
        if let Some((snapshot, tools)) = self.toolbox() {
            for tool in &tools {
                is_sound &=
                    self.compile(&tool.project, &tool.errors, tool.manifest.as_ref(), &mut all)?;
            }
            if let Some(fault) = snapshot.index_fault() {
                let index = Snapshot::INDEX_FILE;
                return Err(Failure::Unreadable(format!("{index} was not written: {fault}")));
            }
            self.emit(stored::of_toolbox(&snapshot)?, &mut all)?;
        } else {
            let options = options();
            let projects = Survey::of(&self.paths, Skip::Ignored)?.outermost_projects(&options);
            for project in by_name(entry_points(&projects, &options))?.into_values() {
                let findings = check_alone(project, &options);
                let manifest = Manifest::new(project, &findings).ok();
                is_sound &= self.compile(project, &findings, manifest.as_ref(), &mut all)?;
            }
        }

        if self.check {
            is_sound &= self.is_up_to_date(&all)?;
        }
        Ok(ExitCode::from(u8::from(!is_sound)))
    }

    /// One folder is a toolbox if it has a toolbox's name, or if all that it holds is working
    /// tools and the modules that they use.
    fn toolbox(&self) -> Option<(Snapshot, Vec<Tool>)> {
        let [folder] = self.paths.as_slice() else { return None };
        let snapshot = Toolbox::open(folder).ok()?.snapshot();
        let tools = snapshot.tools();
        let used: BTreeSet<_> =
            tools.iter().flat_map(|tool| tool.project.files()).map(ProjectFile::path).collect();
        let is_other = |path: &str| path.ends_with(".syn") && !used.contains(path);
        let holds_only_tools = !tools.is_empty()
            && !tools.iter().any(Tool::is_broken)
            && snapshot.obstacles().is_empty()
            && !snapshot.files().any(|(path, _)| is_other(path));
        let is_toolbox = holds_only_tools || snapshot.root().ends_with(Toolbox::FOLDER);
        is_toolbox.then_some((snapshot, tools))
    }

    /// Whether the project was free of errors, and so was compiled.
    fn compile(
        &self,
        project: &Project,
        findings: &[Diagnostic],
        manifest: Option<&Manifest>,
        all: &mut Artifacts,
    ) -> Result<bool, Failure> {
        let name = visible(project.name());
        if let (false, Some(manifest)) = (tell_errors(findings)?, manifest) {
            match compile_portable(project) {
                Ok(program) => {
                    self.emit(stored::of_program(&program, manifest)?, all)?;
                    if !self.check {
                        writeln!(io::stdout(), "Compiled {}", defused(&name))?;
                    }
                    return Ok(true);
                }
                Err(errors) => _ = tell_errors(&errors)?,
            }
        }
        writeln!(io::stderr(), "Skipped {}, which has errors", defused(&name))?;
        Ok(false)
    }

    /// Writes the files, or under `--check` adds them to `all`.
    fn emit(&self, artifacts: Artifacts, all: &mut Artifacts) -> io::Result<()> {
        if self.check {
            all.extend(artifacts);
            return Ok(());
        }
        stored::write(&self.output, &artifacts)
            .map_err(|cause| io::Error::other(format!("{}: {cause}", self.output.display())))
    }

    /// Names each file that differs.
    fn is_up_to_date(&self, fresh: &Artifacts) -> Result<bool, Failure> {
        let differences = stored::differences(&self.output, fresh)
            .map_err(|cause| Failure::unreadable(&self.output, cause))?;
        for (name, fault) in &differences {
            let line = format!("{} {fault}", self.output.join(name).display());
            writeln!(io::stdout(), "{}", defused(&visible(&line)))?;
        }
        Ok(differences.is_empty())
    }
}

/// Refuses two programs of one name, since one's files would replace the other's.
fn by_name(projects: Vec<&Project>) -> Result<BTreeMap<&str, &Project>, Failure> {
    let mut named = BTreeMap::new();
    for project in projects {
        let name = project.name();
        let first = named.entry(name).or_insert(project).entry();
        let second = project.entry();
        if !Arc::ptr_eq(first.source(), second.source()) {
            let first = first.path();
            let second = second.path();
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
