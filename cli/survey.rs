//! The files that the paths of a command line stand for, and checking them.

use std::collections::BTreeSet;
use std::env;
use std::mem::ManuallyDrop;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use synsema_compiler::internal::{FolderCheck, load_outermost};
use synsema_compiler::{CheckOptions, Diagnostic, Project, SourceFile};
use synsema_runtime::internal::reuse_freed_memory;

use crate::disk::Disk;
use crate::failure::Failure;
use crate::find::{self, Skip};

/// What is left at the end is not freed: the process ends sooner than the syntax trees could be taken apart.
pub(crate) struct Survey {
    pub(crate) disk: ManuallyDrop<Disk>,
    files: Vec<PathBuf>,
}

impl Survey {
    /// Finds the `.syn` files. One that several of the paths lead to counts once.
    pub(crate) fn of(paths: &[PathBuf], skip: Skip) -> Result<Self, Failure> {
        let mut files = Vec::new();
        for path in paths {
            files.extend(find::sources(path, skip)?);
        }
        if paths.len() > 1 {
            let mut seen = BTreeSet::new();
            files.retain(|file| seen.insert(path::absolute(file).unwrap_or_else(|_| file.clone())));
        }
        Ok(Self { disk: ManuallyDrop::default(), files })
    }

    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// A file that cannot be read gives a source that does not load, so every format reports it.
    pub(crate) fn source(&self, file: &Path) -> Arc<SourceFile> {
        self.disk.source(file).unwrap_or_else(|error| Arc::new(SourceFile::unreadable(&error)))
    }

    /// A project for each file, other than those that are only modules of the rest.
    pub(crate) fn outermost_projects(&self, options: &CheckOptions) -> ManuallyDrop<Vec<Project>> {
        let files = self.files.iter().map(|file| (file.clone(), self.source(file)));
        ManuallyDrop::new(load_outermost(files.collect(), &*self.disk, options))
    }

    /// Checks every file.
    pub(crate) fn check(&self, options: &CheckOptions) -> Checked<'_> {
        // One tool after another makes and frees much the same data.
        reuse_freed_memory();
        let mut check = FolderCheck::new(&*self.disk, options);
        let mut files = Vec::new();
        for path in &self.files {
            let is_tool = check.add(path, self.source(path));
            self.disk.forget_if_unused(path);
            files.push(CheckedFile { path, is_tool });
        }
        Checked { files, findings: check.finish() }
    }
}

pub(crate) struct Checked<'a> {
    pub(crate) files: Vec<CheckedFile<'a>>,
    pub(crate) findings: Vec<Diagnostic>,
}

pub(crate) struct CheckedFile<'a> {
    pub(crate) path: &'a Path,
    pub(crate) is_tool: bool,
}

/// The default options, with what the checker cannot find out about this machine.
pub(crate) fn check_options() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.working_directory = env::current_dir().ok();
    options.home = env::var("HOME").ok();
    options
}
