//! What can be said of programs without running them.
//!
//! Invariant: a correct program gets no error. Where a rule is not certain, it is silent.

mod authority;
mod ceiling_widened;
mod findings;
mod folder;
mod kind;
mod lints;
mod options;
pub(crate) mod policy;
mod rules;
mod subject;

use std::sync::Arc;

use foldhash::HashSet;

use crate::{Diagnostic, Project, ProjectFile, SourceFile};
pub(crate) use authority::served_by;
pub use ceiling_widened::beyond_approval;
use findings::Findings;
pub use folder::{FolderCheck, load_outermost};
pub(crate) use kind::Kind;
pub(crate) use lints::FileLints;
pub use options::CheckOptions;
pub(crate) use subject::Subject;

/// Checks each project, and reports a fault once however many of them share the file it is in.
///
/// A file that another of the projects imports is judged as that project's module, not on its own,
/// unless it is a tool: its host calls it whoever else imports it.
pub fn check(projects: &[Project], options: &CheckOptions) -> Vec<Diagnostic> {
    let mut findings = Findings::new(options);
    for (kind, project) in classify(projects, options) {
        findings.judge(kind, project);
    }
    findings.finish()
}

/// The tools and programs among the projects: those that [`check`] does not judge as modules.
pub fn entry_points<'a>(projects: &'a [Project], options: &CheckOptions) -> Vec<&'a Project> {
    let entries = classify(projects, options).into_iter();
    entries.filter(|&(kind, _)| kind != Kind::Module).map(|(_, project)| project).collect()
}

fn classify<'a>(projects: &'a [Project], options: &CheckOptions) -> Vec<(Kind, &'a Project)> {
    let imported: HashSet<_> = projects.iter().flat_map(Project::modules).map(identity).collect();
    let kind_of = |project: &Project| match Kind::of(project.entry(), options) {
        Kind::Program if imported.contains(&identity(project.entry())) => Kind::Module,
        kind => kind,
    };
    let mut entries: Vec<_> = projects.iter().map(|project| (kind_of(project), project)).collect();
    // The first importer of a file decides its severities, so the strictest goes first.
    entries.sort_by_key(|&(kind, project)| (kind, imported.contains(&identity(project.entry()))));
    entries
}

fn identity(file: &ProjectFile) -> *const SourceFile {
    Arc::as_ptr(file.source())
}
