//! All that the server knows: the open documents, over the files on disk.
//!
//! Invariant: a source from here is the text as the editor shows it, so its spans are the editor's
//! ranges. That is the buffer if there is one, and else the file without its byte order mark.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, io};

use synsema_compiler::{CheckOptions, Diagnostic, Loader, Place, Project, SourceFile, check};
use synsema_grammar::ast::Span;
use tower_lsp::lsp_types::{
    ClientCapabilities, InitializeParams, Location, TextDocumentPositionParams, Url,
};

use crate::document::{Document, path_of};
use crate::features::policy::is_policy;
use crate::files::{self, BYTE_ORDER_MARK, ParsedFiles};
use crate::position::Encoding;

#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) encoding: Encoding,
    /// What the editor says that it can do.
    pub(crate) client: ClientCapabilities,
    /// The folders that the editor has open.
    folders: Vec<PathBuf>,
    /// Where the paths of projects start, so that messages name files as `synsema check` does.
    pub(crate) base: PathBuf,
    pub(crate) documents: BTreeMap<Url, Document>,
    /// The open `policy.toml` files. They are no sources, so they only get diagnostics.
    pub(crate) policies: BTreeMap<Url, Document>,
    pub(crate) parsed: ParsedFiles,
}

impl Workspace {
    pub(crate) fn new(params: InitializeParams) -> Self {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        let folders = folders.chain(params.root_uri).filter_map(|uri| uri.to_file_path().ok());
        let mut folders: Vec<_> = folders.collect();
        folders.sort();
        folders.dedup();
        let base = folders.first().cloned().or_else(|| env::current_dir().ok()).unwrap_or_default();
        let encoding = Encoding::agreed_with(&params.capabilities);
        Self { encoding, client: params.capabilities, folders, base, ..Self::default() }
    }

    /// The open documents of the kind that this URI names.
    pub(crate) fn documents_like(&mut self, uri: &Url) -> &mut BTreeMap<Url, Document> {
        if is_policy(&path_of(uri)) { &mut self.policies } else { &mut self.documents }
    }

    /// The project whose entry file is an open document.
    pub(crate) fn project(&self, uri: &Url) -> Option<Project> {
        self.documents.get(uri).map(|document| self.project_of(document))
    }

    /// The project of the document that a request points into, and the offset in its entry file.
    pub(crate) fn cursor(&self, at: &TextDocumentPositionParams) -> Option<(Project, u32)> {
        let project = self.project(&at.text_document.uri)?;
        let offset = self.encoding.offset(project.entry().source(), at.position);
        Some((project, offset))
    }

    /// A project for each open document, in the order of [`Self::documents`].
    pub(crate) fn open_projects(&self) -> Vec<Project> {
        self.documents.values().map(|document| self.project_of(document)).collect()
    }

    /// A project for each source in the editor's folders and each open document. A file has the
    /// same `Arc` in all of them.
    pub(crate) fn all_projects(&self) -> Vec<Project> {
        let paths = self.folders.iter().flat_map(|folder| files::sources_under(folder));
        let mut closed: BTreeMap<_, _> = paths.map(|it| (files::real_path(&it), it)).collect();
        closed.retain(|located, _| self.document_at(located).is_none());
        let closed = closed.iter().filter_map(|(located, path)| {
            Some(Project::load(self.name_of(path), self.load(located).ok()?, self))
        });
        self.open_projects().into_iter().chain(closed).collect()
    }

    /// What `synsema check` says of these projects.
    pub(crate) fn check(&self, projects: &[Project]) -> Vec<Diagnostic> {
        check(projects, &self.check_options())
    }

    pub(crate) fn check_options(&self) -> CheckOptions {
        let mut options = CheckOptions::default();
        options.working_directory = Some(self.base.clone());
        options.notes = true;
        options.home = env::var("HOME").ok();
        options
    }

    /// The editor's name for a file of a project. An open one keeps the spelling that it came with.
    pub(crate) fn uri_of(&self, path: &str, source: &Arc<SourceFile>) -> Option<Url> {
        let open = self.documents.values().find(|it| Arc::ptr_eq(&it.source, source));
        let open =
            open.or_else(|| self.policies.values().find(|it| it.path == self.base.join(path)));
        open.map(|document| document.uri.clone())
            .or_else(|| Url::from_file_path(self.base.join(path)).ok().and_then(without_dots))
    }

    pub(crate) fn location(&self, place: &Place) -> Option<Location> {
        self.location_in(&place.path, &place.source, place.span)
    }

    pub(crate) fn location_in(
        &self,
        path: &str,
        source: &Arc<SourceFile>,
        span: Span,
    ) -> Option<Location> {
        Some(Location::new(self.uri_of(path, source)?, self.encoding.range(source, span)))
    }

    pub(crate) fn document_at(&self, located: &Path) -> Option<&Document> {
        self.documents.values().find(|document| document.located == located)
    }

    /// What a project calls the file at an absolute path.
    pub(crate) fn name_of<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.base).unwrap_or(path)
    }

    fn project_of(&self, document: &Document) -> Project {
        Project::load(self.name_of(&document.path), Arc::clone(&document.source), self)
    }
}

/// A module above the base has `..` in its path, which only parsing a URL works out.
fn without_dots(uri: Url) -> Option<Url> {
    uri.as_str().parse().ok()
}

impl Loader for Workspace {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        let path = &self.base.join(path);
        fs::canonicalize(path).or_else(|error| {
            // A buffer that was never saved is there too, and so are the folders that lead to it.
            let real = files::real_path(path);
            let is_open = self.documents.values().any(|it| it.located.starts_with(&real));
            if is_open { Ok(real) } else { Err(error) }
        })
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        if let Some(document) = self.document_at(located) {
            return Ok(Arc::clone(&document.source));
        }
        let bytes = files::read(located)?;
        Ok(self.parsed.parse(located, bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)))
    }
}
