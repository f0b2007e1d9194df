//! Sources on disk.
//!
//! Invariant: a parsed file is used again only if the disk still holds the same bytes, so no answer
//! depends on the editor telling of a change.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use ignore::WalkBuilder;
use synsema_compiler::SourceFile;
use synsema_toolbox::search::{is_stray_file, is_volume_folder_link};

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Files that were parsed lately.
#[derive(Default)]
pub(crate) struct ParsedFiles(RefCell<HashMap<PathBuf, Parsed>>);

struct Parsed {
    source: Arc<SourceFile>,
    is_in_use: bool,
}

impl ParsedFiles {
    /// The source that these bytes are, which were just read from `located`.
    pub(crate) fn parse(&self, located: &Path, bytes: &[u8]) -> Arc<SourceFile> {
        let mut files = self.0.borrow_mut();
        let known = files.get(located).filter(|it| it.source.text().as_bytes() == bytes);
        let source = known
            .map_or_else(|| Arc::new(SourceFile::new(bytes.into())), |it| Arc::clone(&it.source));
        files.insert(located.to_owned(), Parsed { source: Arc::clone(&source), is_in_use: true });
        source
    }

    /// Drops the files that nothing has asked for since the last sweep.
    pub(crate) fn sweep(&self) {
        self.0.borrow_mut().retain(|_, file| std::mem::take(&mut file.is_in_use));
    }
}

/// A file's bytes, up to the first that makes it too long to load.
pub(crate) fn read(located: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(located)?;
    // Opening a named pipe would wait for a writer for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let limit = SourceFile::MAX_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize);
    File::open(located)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A path with no link in it, though its last parts need not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let through = |above: &Path| {
        let mut real = fs::canonicalize(above).ok()?;
        real.extend(path.strip_prefix(above).ok()?);
        Some(real)
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

/// The `.syn` files that `synsema check` finds under a folder.
pub(crate) fn sources_under(folder: &Path) -> Vec<PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).git_ignore(true).parents(true).require_git(false);
    walk.filter_entry(|entry| {
        let name = entry.file_name();
        let is_hidden = name != ".lampson" && name.as_encoded_bytes().starts_with(b".");
        !(is_hidden && entry.path().is_dir())
    });
    let mut found = Vec::new();
    for entry in walk.build().flatten().filter(|entry| entry.depth() > 0) {
        let path = entry.path();
        if entry.path_is_symlink() && is_volume_folder_link(path) {
            found.extend(sources_under(path));
        } else if path.extension().is_some_and(|it| it == "syn") && !is_stray_file(path) {
            found.push(entry.into_path());
        }
    }
    found
}
