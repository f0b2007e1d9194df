//! Following `use` statements to the files they name.
//!
//! Invariant: a file is read once, and only after both its path as written and the place where it
//! really is were found inside the root. The walk keeps its own stack, so a chain may be any length.

use std::io;
use std::path::{Path, PathBuf};
use std::vec;

use foldhash::HashMap;
use synsema_grammar::ast::{Quoted, StmtId, StmtKind};

use super::specifier::{follow, module_path};
use super::{Loader, ProjectFile};
use crate::Diagnostic;

rule! {
    /// A `use` that cannot be followed, or a file that cannot be a module.
    ///
    /// A module is a `.syn` file inside the project, named by its path from the importing file. It
    /// runs under its importer's ceiling, so it has no top-level `require` and no `serve` block.
    ///
    /// ```synsema
    /// -- prices.syn
    /// export let BREAD be 3
    /// ```
    ///
    /// ```synsema,wrong
    /// use "./price.syn" as prices
    /// print(prices.BREAD)
    /// ```
    ///
    /// ```synsema,right
    /// use "./prices.syn" as prices
    /// print(prices.BREAD)
    /// ```
    MODULE = "module", program: Error, tool: Error
}

/// The `use` lines that failed.
#[derive(Debug, Default)]
pub(super) struct ImportErrors {
    /// Those that lead out of the root.
    pub(super) escapes: Vec<Diagnostic>,
    pub(super) others: Vec<Diagnostic>,
}

/// Adds the entry file's modules to `files`, depth first, and gives the `use` lines that failed.
pub(super) fn load_modules(
    entry: &Path,
    files: &mut Vec<ProjectFile>,
    loader: &dyn Loader,
) -> ImportErrors {
    let Some(first) = files.first() else { return ImportErrors::default() };
    let uses = uses(first);
    // Most programs are one file, and those never ask the loader anything.
    let Some((_, first_use)) = uses.as_slice().first() else { return ImportErrors::default() };
    let folder = match loader.locate(&Path::new(".").join(folder_of(entry))) {
        Ok(folder) => folder,
        Err(error) => {
            let others = vec![unreadable(first, first_use, &error)];
            return ImportErrors { escapes: Vec::new(), others };
        }
    };
    let root = loader.root(&folder).to_owned();
    let known = loader.locate(entry).map(|located| (located, 0)).into_iter().collect();
    let walk = Walk { loader, root, files, known, is_open: vec![true], escapes: Vec::new() };
    walk.run(Importer { file: 0, folder, uses })
}

struct Walk<'a> {
    loader: &'a dyn Loader,
    root: PathBuf,
    files: &'a mut Vec<ProjectFile>,
    /// Each file, by the place where it really is.
    known: HashMap<PathBuf, usize>,
    /// By file: whether it is among the importers that lead to the current `use`.
    is_open: Vec<bool>,
    escapes: Vec<Diagnostic>,
}

/// A file, and those of its `use` statements that are still to follow.
struct Importer {
    file: usize,
    folder: PathBuf,
    uses: vec::IntoIter<(StmtId, Quoted)>,
}

#[expect(clippy::indexing_slicing, reason = "only this walk hands out the indexes of files")]
impl Walk<'_> {
    fn run(mut self, entry: Importer) -> ImportErrors {
        let mut errors = Vec::new();
        let mut importers = vec![entry];
        while let Some(importer) = importers.last_mut() {
            let Some((statement, path)) = importer.uses.next() else {
                self.is_open[importer.file] = false;
                importers.pop();
                continue;
            };
            match self.import(importer, statement, &path) {
                Ok(new_module) => importers.extend(new_module),
                Err(error) => errors.push(*error),
            }
        }
        ImportErrors { escapes: self.escapes, others: errors }
    }

    /// Links one `use` to its file, and gives that file if this is the first use of it.
    fn import(
        &mut self,
        importer: &Importer,
        statement: StmtId,
        path: &Quoted,
    ) -> Result<Option<Importer>, Box<Diagnostic>> {
        let from = &self.files[importer.file];
        let fault = |message| Diagnostic::new(&MODULE, from.place(path.span), message);
        let Some(relative) = module_path(&path.value).map_err(fault)? else { return Ok(None) };

        let written = follow(&importer.folder, relative);
        if !written.starts_with(&self.root) {
            let help = "a `synsema.json` that holds `{}` makes its folder the root";
            let message = format!("`{}` escapes the project root", path.value);
            self.escapes.push(fault(message).help(help));
            return Ok(None);
        }
        let located =
            self.loader.locate(&written).map_err(|error| unreadable(from, path, &error))?;
        if !located.starts_with(&self.root) {
            let message = format!("`{}` escapes the project root through a link", path.value);
            self.escapes.push(fault(message).help("copy the module into the project"));
            return Ok(None);
        }

        if let Some(&file) = self.known.get(&located) {
            if self.is_open[file] {
                let message = format!("circular import: `{}` leads back to this file", path.value);
                return Err(fault(message).help("move what they share to a third module").into());
            }
            self.files[importer.file].imports.insert(statement, file);
            return Ok(None);
        }

        let source = self.loader.load(&located).map_err(|error| unreadable(from, path, &error))?;
        let beside = |importer| follow(folder_of(Path::new(importer)), relative);
        let module = ProjectFile::new(&beside(from.path()), &beside(from.portable_path()), source);
        let file = self.files.len();
        let next = Importer { file, folder: folder_of(&located).to_owned(), uses: uses(&module) };
        self.files[importer.file].imports.insert(statement, file);
        self.files.push(module);
        self.is_open.push(true);
        self.known.insert(located, file);
        Ok(Some(next))
    }
}

fn uses(file: &ProjectFile) -> vec::IntoIter<(StmtId, Quoted)> {
    let uses = file.source.survey().uses.iter().filter_map(|&id| match &file.tree()[id].kind {
        StmtKind::Use { path, .. } => Some((id, path.clone())),
        _ => None,
    });
    uses.collect::<Vec<_>>().into_iter()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

fn unreadable(importer: &ProjectFile, path: &Quoted, error: &io::Error) -> Diagnostic {
    let fault = |message| Diagnostic::new(&MODULE, importer.place(path.span), message);
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
            fault(format!("module not found: `{}`", path.value))
                .help("the path starts at the folder of the file that holds the `use`")
        }
        _ => fault(format!("cannot read the module `{}`: {error}", path.value)),
    }
}
