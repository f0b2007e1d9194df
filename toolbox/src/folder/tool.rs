//! One tool, as the compiler judges it.

use std::path::Path;
use std::slice;

use synsema_compiler::manifest::{Manifest, Permission};
use synsema_compiler::{CheckOptions, Diagnostic, Project, Severity, check};

/// A tool of a [`Snapshot`](super::Snapshot). Its paths start at the toolbox.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Its sources.
    pub project: Project,
    /// What `check` refuses in it. With any, it is broken.
    pub errors: Vec<Diagnostic>,
    /// Its description, which a broken tool also has if it loads.
    pub manifest: Option<Manifest>,
}

impl Tool {
    pub(super) fn check(project: Project, root: &Path) -> Self {
        let mut options = CheckOptions::default();
        options.as_tools = true;
        options.working_directory = Some(root.to_owned());
        let mut findings = check(slice::from_ref(&project), &options);
        let manifest = Manifest::new(&project, &findings).ok();
        findings.retain(|finding| finding.severity == Severity::Error);
        Self { project, errors: findings, manifest }
    }

    /// The name that it is called by.
    pub fn name(&self) -> &str {
        self.project.name()
    }

    /// Whether it has check errors, and so is never offered.
    pub fn is_broken(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Its approval hash, if it loads.
    pub fn hash(&self) -> Option<&str> {
        self.manifest.as_ref().map(|manifest| manifest.hash.as_str())
    }

    /// Its `require` lines. One that does not load has none.
    pub fn ceiling(&self) -> &[Permission] {
        self.manifest.as_ref().map_or(&[], |manifest| &manifest.ceiling)
    }
}
