//! What can be said of programs without running them.
//!
//! Invariant: a correct program gets no error. Where a rule is not certain, it is silent.

mod deprecated;
mod hidden_require;
mod kind;
mod rules;

use std::sync::Arc;

use foldhash::HashSet;

use crate::{Diagnostic, Project, ProjectFile, SourceFile};
use kind::Kind;

/// Checks each project, and reports a fault once however many of them share the file it is in.
///
/// A file that another of the projects imports is judged as that project's module, not on its own.
pub fn check(projects: &[Project]) -> Vec<Diagnostic> {
    let imported: HashSet<_> = projects.iter().flat_map(Project::modules).map(identity).collect();
    let (modules, entries): (Vec<_>, Vec<_>) =
        projects.iter().partition(|project| imported.contains(&identity(project.entry())));

    let mut judged = HashSet::default();
    let mut diagnostics = Vec::new();
    // Files that import each other are all modules, and no entry may lead to them.
    for project in entries.into_iter().chain(modules) {
        if !judged.contains(&identity(project.entry())) {
            judged.extend(project.files().iter().map(identity));
            diagnostics.extend(check_one(project));
        }
    }

    let mut reported = HashSet::default();
    diagnostics.retain(|diagnostic| {
        let place = &diagnostic.primary.place;
        reported.insert((Arc::as_ptr(&place.source), place.span, diagnostic.rule.name))
    });
    diagnostics.sort_by_key(|it| (Arc::clone(&it.primary.place.path), it.primary.place.span));
    diagnostics
}

fn check_one(project: &Project) -> Vec<Diagnostic> {
    let kind = Kind::of(project.entry());
    let mut diagnostics = project.load_errors();
    diagnostics.extend(project.deprecations());
    // A line that did not parse may be the grant that covers the rest.
    if kind != Kind::Module && project.entry().source().faults().is_empty() {
        diagnostics.extend(hidden_require::find(project, kind));
    }
    if kind == Kind::Tool {
        diagnostics.iter_mut().for_each(|it| it.severity = it.rule.in_tool);
    }
    diagnostics
}

fn identity(file: &ProjectFile) -> *const SourceFile {
    Arc::as_ptr(file.source())
}
