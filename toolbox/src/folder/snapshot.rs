//! The covered files at one moment.
//!
//! Invariant: a source is loaded only from the bytes here, so a module that was not hashed cannot be loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use synsema_bytecode::capability::Anchors;
use synsema_compiler::internal::field_names;
use synsema_compiler::{Digest, Loader, Project, SourceFile};

use super::names::{is_entered_only_through_links, is_source, tool_name};
use super::obstacle::Obstacle;
use super::tool::Tool;
use super::walk::{Layout, Walk, read_regular_file};
use crate::model::{Approval, HexDigest};

/// The bytes of a toolbox's covered files. A source is parsed when it is first needed.
#[derive(Clone, Debug)]
pub struct Snapshot {
    root: PathBuf,
    /// What `~` stands for in a ceiling.
    home: Option<String>,
    files: BTreeMap<String, CoveredFile>,
    obstacles: Vec<Obstacle>,
    layout: Layout,
}

#[derive(Clone, Debug)]
struct CoveredFile {
    bytes: Vec<u8>,
    sha256: Digest,
    source: OnceLock<Arc<SourceFile>>,
}

impl Snapshot {
    pub(super) fn new(root: PathBuf, home: Option<&str>, walk: Walk) -> Self {
        let files = walk.files.into_iter().map(|(path, bytes)| (path, CoveredFile::new(bytes)));
        Self {
            root,
            home: home.map(str::to_owned),
            files: files.collect(),
            obstacles: walk.obstacles,
            layout: walk.layout,
        }
    }

    /// The toolbox's real, absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What kept the folder from being read whole. With any, the digest stands for only a part.
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.obstacles
    }

    /// The SHA-256 of what `sha256sum` prints for the covered files, sorted by path.
    pub fn digest(&self) -> Digest {
        let listing: String = self.hashes().map(|(path, hash)| checksum_line(path, hash)).collect();
        Digest::of(listing.as_bytes())
    }

    /// Whether these files are exactly those that were approved.
    pub(crate) fn is_covered_by(&self, approval: &Approval) -> bool {
        let hashes = self.hashes().map(|(path, hash)| (path, HexDigest::from(hash)));
        let approved = approval.files.iter().map(|(path, hash)| (path.as_str(), hash.clone()));
        self.obstacles.is_empty() && hashes.eq(approved)
    }

    /// Whether all that is compiled from one holds for the other.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.root == other.root && self.home == other.home && self.hashes().eq(other.hashes())
    }

    /// Also covers those of these paths that lie in a `..` folder, and can be read.
    pub(crate) fn cover_hidden_sources<'a>(&mut self, paths: impl Iterator<Item = &'a String>) {
        for path in paths.filter(|path| Path::new(path).iter().any(is_entered_only_through_links)) {
            if !self.files.contains_key(path)
                && let Ok(bytes) = read_regular_file(&self.root.join(path))
            {
                self.files.insert(path.clone(), CoveredFile::new(bytes));
            }
        }
    }

    /// Puts an editor's unsaved text in the place of a covered file.
    pub(crate) fn replace_file(&mut self, path: &str, bytes: &[u8]) {
        self.files.insert(path.to_owned(), CoveredFile::new(bytes.to_vec()));
    }

    /// The names that its sources may use as fields of a map.
    pub(crate) fn field_names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        for (_, file) in self.files.iter().filter(|(path, _)| is_source(path)) {
            names.extend(field_names(&file.source()).into_iter().map(str::to_owned));
        }
        names
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Each covered file's path from the toolbox and its bytes, sorted by path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.bytes.as_slice()))
    }

    /// Each covered file's path from the toolbox and its hash, sorted by path.
    pub fn hashes(&self) -> impl Iterator<Item = (&str, Digest)> {
        self.files.iter().map(|(path, file)| (path.as_str(), file.sha256))
    }

    /// The names of the tools, broken ones included, sorted.
    pub(crate) fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().filter_map(|path| tool_name(path))
    }

    /// Loads and checks one tool. No other is parsed.
    pub fn tool(&self, name: &str) -> Option<Tool> {
        let path = format!("{name}.syn");
        // A module has no name to be called by.
        tool_name(&path)?;
        Some(Tool::check(self.project(&path)?, &self.root))
    }

    /// Loads and checks every tool.
    pub fn tools(&self) -> Vec<Tool> {
        self.tool_names().filter_map(|name| self.tool(name)).collect()
    }

    /// The covered file at this path from the toolbox, with its modules, unchecked.
    pub fn project(&self, path: &str) -> Option<Project> {
        let source = self.files.get(path)?.source();
        Some(Project::load(Path::new(path), source, self))
    }

    /// What paths mean in a tool's ceiling.
    pub fn anchors(&self) -> Anchors {
        Anchors::new(&self.root.to_string_lossy(), self.home.as_deref())
    }

    pub(crate) fn file(&self, path: &str) -> Option<&[u8]> {
        Some(&self.files.get(path)?.bytes)
    }

    /// Whether a covered file is surely gone, rather than there and not read.
    pub(crate) fn lacks(&self, path: &str) -> bool {
        let mut obstacles = self.obstacles.iter().chain(&self.layout.unreadable_folders);
        let may_be_hidden = obstacles.any(|obstacle| obstacle.may_hide(path));
        !self.files.contains_key(path) && !may_be_hidden
    }

    fn file_at(&self, located: &Path) -> io::Result<&CoveredFile> {
        let path = located.strip_prefix(&self.root).ok().and_then(Path::to_str);
        path.and_then(|path| self.files.get(path)).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl CoveredFile {
    fn new(bytes: Vec<u8>) -> Self {
        Self { sha256: Digest::of(&bytes), bytes, source: OnceLock::new() }
    }

    fn source(&self) -> Arc<SourceFile> {
        let source = self.source.get_or_init(|| Arc::new(SourceFile::new(self.bytes.clone())));
        Arc::clone(source)
    }
}

impl Loader for Snapshot {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.root.join(path).components().collect())
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        Ok(self.file_at(located)?.source())
    }

    /// A tool's modules lie in its toolbox, wherever the project's root is.
    fn root<'a>(&self, folder: &'a Path) -> &'a Path {
        folder.ancestors().find(|&above| above == self.root).unwrap_or(folder)
    }
}

/// `sha256sum` escapes a name that could forge a line, and marks that line with a backslash.
fn checksum_line(path: &str, hash: Digest) -> String {
    let escaped = path.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
    let mark = if escaped == path { "" } else { "\\" };
    format!("{mark}{hash}  {escaped}\n")
}
