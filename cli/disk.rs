//! Sources from the file system.
//!
//! Invariant: one `Disk` reads and parses each file once, under however many names it is asked for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_compiler::{Loader, Project, SourceFile};

#[derive(Default)]
pub(crate) struct Disk {
    sources: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
}

impl Disk {
    /// The project whose entry file is at `path`.
    pub(crate) fn project(&self, path: &Path) -> io::Result<Project> {
        Ok(Project::load(path, self.source(path)?, self))
    }

    pub(crate) fn source(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        self.load(&self.locate(path)?)
    }
}

impl Loader for Disk {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        if let Some(source) = self.sources.borrow().get(located) {
            return Ok(Arc::clone(source));
        }
        // Opening a named pipe would wait for a writer for ever.
        if !fs::metadata(located)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let source = read_source(File::open(located)?)?;
        self.sources.borrow_mut().insert(located.to_owned(), Arc::clone(&source));
        Ok(source)
    }
}

/// Reads and parses a stream, stopping as soon as it is too long to load.
pub(crate) fn read_source(stream: impl Read) -> io::Result<Arc<SourceFile>> {
    const TYPICAL_BYTES: usize = 16 * 1024;
    let mut bytes = Vec::with_capacity(TYPICAL_BYTES);
    stream.take(SourceFile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(Arc::new(SourceFile::new(bytes)))
}
