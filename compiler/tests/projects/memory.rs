//! A loader with no disk behind it.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_compiler::internal::FolderCheck;
use synsema_compiler::{CheckOptions, Diagnostic, Loader, Project, Rule, SourceFile};

const FOLDER: &str = "/shop";

/// Files in the working directory, which is [`FOLDER`].
#[derive(Default)]
pub(crate) struct Memory {
    files: HashMap<PathBuf, Arc<SourceFile>>,
    pub(crate) loads: Cell<usize>,
}

impl Memory {
    pub(crate) fn with(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(Path::new(FOLDER).join(path), Arc::new(SourceFile::new(content.into())));
        self
    }

    #[expect(clippy::indexing_slicing, reason = "a test names only files that it made")]
    fn source(&self, path: &str) -> Arc<SourceFile> {
        Arc::clone(&self.files[&Path::new(FOLDER).join(path)])
    }

    pub(crate) fn project(&self, path: &str) -> Project {
        Project::load(Path::new(path), self.source(path), self)
    }

    /// As [`Self::check`], the way that the command line does it.
    pub(crate) fn check_folder(&self, paths: &[&str]) -> Vec<String> {
        let options = options();
        let mut check = FolderCheck::new(self, &options);
        for path in paths {
            check.add(Path::new(path), self.source(path));
        }
        check.finish().iter().map(describe).collect()
    }

    /// What `check` finds in these entry files.
    pub(crate) fn check(&self, paths: &[&str]) -> Vec<String> {
        let projects: Vec<_> = paths.iter().map(|path| self.project(path)).collect();
        synsema_compiler::check(&projects, &options()).iter().map(describe).collect()
    }
}

/// What `check` finds in a program of one file.
pub(crate) fn check(source: impl Into<Vec<u8>>) -> Vec<String> {
    Memory::default().with("main.syn", source).check(&["main.syn"])
}

/// Options for the working directory. A small example often defines a name that it never uses, so
/// that rule is left out.
pub(crate) fn options() -> CheckOptions {
    let mut options = CheckOptions::default();
    options.allow.extend(Rule::named("unused-name"));
    options.working_directory = Some(FOLDER.into());
    options
}

fn describe(diagnostic: &Diagnostic) -> String {
    let place = &diagnostic.primary.place;
    format!(
        "{}:{} {}: {}",
        place.path,
        place.start().line,
        diagnostic.rule.name,
        diagnostic.message
    )
}

impl Loader for Memory {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        let path: PathBuf = Path::new(FOLDER).join(path).components().collect();
        let exists =
            self.files.contains_key(&path) || self.files.keys().any(|file| file.starts_with(&path));
        if exists { Ok(path) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        self.loads.set(self.loads.get() + 1);
        self.files.get(located).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}
