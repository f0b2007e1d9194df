//! Checking many files without holding a project for each.
//!
//! A tool is judged as soon as it is added, so its syntax tree can be freed while it is still in
//! the processor's cache. A file that is already part of a project gets none of its own, which keeps
//! a chain of modules linear.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{CheckOptions, Findings, Kind, classify};
use crate::project::follow;
use crate::{Diagnostic, Loader, Project, ProjectFile, SourceFile};

/// Gives what [`check`](crate::check) would for a project of each file that is added.
pub struct FolderCheck<'a> {
    loader: &'a dyn Loader,
    options: &'a CheckOptions,
    findings: Findings<'a>,
    /// The tools' modules, by address. Holding them spares each further tool from parsing them again.
    modules: HashMap<*const SourceFile, Arc<SourceFile>>,
    /// The files that are no tools. What each is depends on whether another imports it.
    waiting: Vec<(PathBuf, Arc<SourceFile>)>,
}

impl<'a> FolderCheck<'a> {
    /// The loader may forget a source that nothing else holds, and no other.
    pub fn new(loader: &'a dyn Loader, options: &'a CheckOptions) -> Self {
        let findings = Findings::new(options);
        Self { loader, options, findings, modules: HashMap::default(), waiting: Vec::new() }
    }

    /// Adds a file, and tells whether it is a tool.
    pub fn add(&mut self, path: &Path, source: Arc<SourceFile>) -> bool {
        let entry = ProjectFile::entry(path, Arc::clone(&source));
        if Kind::of(&entry, self.options) != Kind::Tool {
            self.waiting.push((path.to_owned(), source));
            return false;
        }
        let project = Project::load(path, source, self.loader);
        for module in project.modules() {
            self.modules.insert(Arc::as_ptr(module.source()), Arc::clone(module.source()));
        }
        self.findings.judge(Kind::Tool, &project);
        true
    }

    /// Judges the files that are no tools, and gives all the findings.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.waiting.retain(|(_, source)| !self.modules.contains_key(&Arc::as_ptr(source)));
        let projects = load_outermost(self.waiting, self.loader, self.options);
        for (kind, project) in classify(&projects, self.options) {
            self.findings.judge(kind, project);
        }
        self.findings.finish()
    }
}

/// A project for each tool, and for each other file unless it is a module of one of the projects.
pub fn load_outermost(
    mut files: Vec<(PathBuf, Arc<SourceFile>)>,
    loader: &dyn Loader,
    options: &CheckOptions,
) -> Vec<Project> {
    // Loading first the files that no other seems to use reaches nearly all the rest.
    let mut used = HashSet::default();
    for (path, source) in &files {
        let folder = path.parent().unwrap_or(path);
        let entry = ProjectFile::entry(path, Arc::clone(source));
        used.extend(entry.import_paths().map(|(_, module)| follow(folder, Path::new(module))));
    }
    files.sort_by_cached_key(|(path, _)| used.contains(&follow(Path::new(""), path)));

    let mut modules = HashSet::default();
    let mut projects = Vec::new();
    for (path, source) in files {
        let entry = ProjectFile::entry(&path, Arc::clone(&source));
        if modules.contains(&Arc::as_ptr(&source)) && Kind::of(&entry, options) != Kind::Tool {
            continue;
        }
        let project = Project::load(&path, source, loader);
        modules.extend(project.modules().iter().map(|module| Arc::as_ptr(module.source())));
        projects.push(project);
    }
    projects
}
