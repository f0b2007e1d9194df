//! The projects that the paths of a command line stand for, ready to be checked.

use std::collections::BTreeSet;
use std::env;
use std::mem::ManuallyDrop;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use synsema_compiler::{CheckOptions, Project, SourceFile};

use crate::disk::Disk;
use crate::failure::Failure;
use crate::find::{self, Skip};

/// Nothing here is freed: the process ends sooner than the syntax trees could be taken apart.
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

    /// A project for each file. One that cannot be read does not load, so every format reports it.
    pub(crate) fn projects(&self) -> ManuallyDrop<Vec<Project>> {
        let project = |file: &Path| {
            self.disk.project(file).unwrap_or_else(|error| {
                Project::load(file, Arc::new(SourceFile::unreadable(&error)), &*self.disk)
            })
        };
        ManuallyDrop::new(self.files.iter().map(|file| project(file)).collect())
    }
}

/// The default options, with what the checker cannot find out about this machine.
pub(crate) fn check_options() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.working_directory = env::current_dir().ok();
    options.home = env::var("HOME").ok();
    options
}
