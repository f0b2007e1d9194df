//! A program: its entry file and every module that it can reach.
//!
//! Invariant: all the sources are read when the project is made, each of them once. The hash, the
//! diagnostics and the bytecode come from those bytes, whatever happens to the files afterwards.

mod formatting;
mod imports;
mod load_errors;
mod loader;
mod specifier;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
pub(crate) use imports::MODULE;
pub(crate) use load_errors::SYNTAX;
pub use loader::Loader;
pub(crate) use specifier::{follow, module_path};
use synsema_bytecode::capability::Requirement;
use synsema_grammar::LineIndex;
use synsema_grammar::ast::{Span, StmtId, StmtKind, Task, Tree};

use crate::effects::Effects;
use crate::resolve::Resolution;
use crate::schema::Interface;
use crate::{Diagnostic, Digest, Place, SourceFile, grants};

/// An entry file and its modules.
#[derive(Debug)]
pub struct Project {
    /// Never empty.
    files: Vec<ProjectFile>,
    import_errors: imports::ImportErrors,
    effects: OnceLock<Effects>,
    interface: OnceLock<Option<Interface>>,
}

impl Project {
    /// Reads the modules of `entry`. `path` names it in messages and says which folder its modules
    /// are found from; no file need be there. What goes wrong is kept for [`Self::load_errors`].
    pub fn load(path: &Path, entry: Arc<SourceFile>, loader: &dyn Loader) -> Self {
        let mut files = vec![ProjectFile::entry(path, entry)];
        let import_errors = imports::load_modules(path, &mut files, loader);
        Self::of_files(files, import_errors)
    }

    /// A project with no modules, for work that looks at the entry file alone.
    #[doc(hidden)]
    pub fn alone(path: &Path, entry: Arc<SourceFile>) -> Self {
        Self::of_files(vec![ProjectFile::entry(path, entry)], Default::default())
    }

    fn of_files(files: Vec<ProjectFile>, import_errors: imports::ImportErrors) -> Self {
        Self { files, import_errors, effects: OnceLock::new(), interface: OnceLock::new() }
    }

    /// The same modules under another text of the entry file. Nothing is read, so a `use` finds its
    /// module only if this entry file has one with the same path.
    pub(crate) fn with_entry(&self, source: SourceFile) -> Self {
        let known: HashMap<_, _> = (self.entry().import_paths())
            .filter_map(|(id, path)| Some((path, self.entry().import(id)?)))
            .collect();
        let mut entry = ProjectFile { source: Arc::new(source), ..self.entry().clone() };
        let imports = entry.import_paths().filter_map(|(id, path)| Some((id, *known.get(path)?)));
        entry.imports = imports.collect();
        let files = [entry].into_iter().chain(self.modules().iter().cloned()).collect();
        Self::of_files(files, Default::default())
    }

    /// The entry file, then the modules depth first, each before those that it uses.
    pub fn files(&self) -> &[ProjectFile] {
        &self.files
    }

    /// The files after the entry file.
    pub fn modules(&self) -> &[ProjectFile] {
        self.files.get(1..).unwrap_or_default()
    }

    /// The hash that an approval refers to, which covers every byte of every file.
    ///
    /// # Errors
    /// A program that does not load has no hash.
    pub fn program_sha(&self) -> Result<Digest, Vec<Diagnostic>> {
        let errors = self.load_errors();
        if !errors.is_empty() {
            return Err(errors);
        }
        let modules = self.modules().iter().map(|module| module.source.sha256());
        Ok(Digest::of_program(self.entry().source.bytes(), modules))
    }

    /// The entry file's name without its extension, which is also the name of a tool's task.
    pub fn name(&self) -> &str {
        self.entry().stem()
    }

    /// The file that the program starts in.
    pub fn entry(&self) -> &ProjectFile {
        self.file(0)
    }

    /// Whether all of its code is here and can run here, so that none of its effects is unknown.
    pub(crate) fn is_understood(&self) -> bool {
        self.files.iter().all(|file| {
            let survey = file.source.survey();
            file.source.faults().is_empty()
                && !survey.has_unknown_code
                && survey.uses.len() == file.imports.len()
        })
    }

    /// Whether the entry file has a top-level `require` line.
    #[doc(hidden)]
    pub fn has_ceiling(&self) -> bool {
        self.entry().source.survey().requires.iter().any(|&(_, is_top_level)| is_top_level)
    }

    /// The entry file's top-level `require` lines.
    pub(crate) fn ceiling(&self) -> Vec<Requirement> {
        grants::requirements(self.entry(), &self.entry().tree().body)
    }

    /// What it can touch.
    pub(crate) fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| Effects::of(self))
    }

    /// What it takes and gives as a tool, if it exports a task named like the entry file.
    #[doc(hidden)]
    pub fn interface(&self) -> Option<&Interface> {
        self.interface.get_or_init(|| Interface::of(self)).as_ref()
    }

    /// The `require` lines directly in a task's body, which `call_tool` reads.
    pub(crate) fn declarations(&self, file: usize, task: &Task) -> Vec<Requirement> {
        grants::requirements(self.file(file), &task.body)
    }

    /// The error for a program that is valid, and too large for the bytecode.
    pub(crate) fn limit_error(&self, file: usize, span: Span, message: String) -> Diagnostic {
        Diagnostic::new(&SYNTAX, self.file(file).place(span), message)
    }

    #[expect(clippy::indexing_slicing, reason = "only this project hands out its files' indexes")]
    pub(crate) fn file(&self, index: usize) -> &ProjectFile {
        &self.files[index]
    }
}

/// A source, as one project sees it.
#[derive(Clone, Debug)]
pub struct ProjectFile {
    path: Arc<str>,
    portable_path: Box<str>,
    source: Arc<SourceFile>,
    imports: HashMap<StmtId, usize>,
}

impl ProjectFile {
    fn new(path: &Path, portable_path: &Path, source: Arc<SourceFile>) -> Self {
        Self {
            path: path.to_string_lossy().into(),
            portable_path: portable_path.to_string_lossy().into(),
            source,
            imports: HashMap::default(),
        }
    }

    /// A file that a project starts in.
    pub(crate) fn entry(path: &Path, source: Arc<SourceFile>) -> Self {
        Self::new(path, Path::new(path.file_name().unwrap_or_default()), source)
    }

    /// Its name in messages: the entry's path as given, or the path from there to a module.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its name with no folder and no extension.
    pub(crate) fn stem(&self) -> &str {
        Path::new(self.path()).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    /// Its name in stored files: the path from the entry file's folder, wherever that is.
    pub(crate) fn portable_path(&self) -> &str {
        &self.portable_path
    }

    /// Its content.
    pub fn source(&self) -> &Arc<SourceFile> {
        &self.source
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.source.tree()
    }

    pub(crate) fn resolution(&self) -> &Resolution {
        self.source.resolution()
    }

    pub(crate) fn lines(&self) -> &LineIndex {
        self.source.lines()
    }

    /// The index of the file that a `use` loads. A package or a host's module has none.
    pub(crate) fn import(&self, statement: StmtId) -> Option<usize> {
        self.imports.get(&statement).copied()
    }

    /// Each `use` statement, with its path as written.
    pub(crate) fn import_paths(&self) -> impl Iterator<Item = (StmtId, &str)> {
        self.source.survey().uses.iter().filter_map(|&id| match &self.tree()[id].kind {
            StmtKind::Use { path, .. } => Some((id, &*path.value)),
            _ => None,
        })
    }

    pub(crate) fn place(&self, span: Span) -> Place {
        Place { path: Arc::clone(&self.path), source: Arc::clone(&self.source), span }
    }
}
