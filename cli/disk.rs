//! Sources from the file system.
//!
//! Invariant: one `Disk` reads and parses each file once, under however many names it is asked for,
//! unless it is told to forget one that nothing holds.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::io::Errno;
use synsema_compiler::{Loader, Project, Repair, SourceFile};
use synsema_runtime::internal::disk::{Attributes, NewFile, draft_name, pass_into, replace_file};

use crate::failure::Failure;

/// The path that stands for standard input, and what messages call it.
pub(crate) const STANDARD_INPUT: &str = "-";
pub(crate) const STANDARD_INPUT_NAME: &str = "<stdin>";

#[derive(Default)]
pub(crate) struct Disk {
    sources: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
    /// Where each path led, or `None` if nothing is there. A folder's tools ask the same many times.
    places: RefCell<BTreeMap<OsString, Option<PathBuf>>>,
}

impl Disk {
    /// The project whose entry file is at `path`.
    pub(crate) fn project(&self, path: &Path) -> io::Result<Project> {
        Ok(Project::load(path, self.source(path)?, self))
    }

    pub(crate) fn source(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        self.load(&self.locate(path)?)
    }

    /// Frees a file's source unless something else holds it.
    pub(crate) fn forget_if_unused(&self, path: &Path) {
        let Ok(located) = self.locate(path) else { return };
        let mut sources = self.sources.borrow_mut();
        if sources.get(&located).is_some_and(|source| Arc::strong_count(source) == 1) {
            sources.remove(&located);
        }
    }

    /// Writes repaired sources over the files that they were read from.
    pub(crate) fn apply(&self, repairs: &[Repair]) -> Result<(), Failure> {
        let by_source: BTreeMap<_, _> =
            repairs.iter().map(|repair| (Arc::as_ptr(&repair.before), repair)).collect();
        for (path, source) in self.sources.borrow_mut().iter_mut() {
            let Some(repair) = by_source.get(&Arc::as_ptr(source)) else { continue };
            replace(path, repair.before.text(), repair.after.text())?;
            *source = Arc::clone(&repair.after);
        }
        Ok(())
    }
}

impl Loader for Disk {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        if let Some(known) = self.places.borrow().get(path.as_os_str()) {
            return known.clone().ok_or_else(|| Errno::NOENT.into());
        }
        let located = fs::canonicalize(path);
        let known = match &located {
            Ok(place) => Some(place.clone()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(_) => return located,
        };
        self.places.borrow_mut().insert(path.into(), known);
        located
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        if let Some(source) = self.sources.borrow().get(located) {
            return Ok(Arc::clone(source));
        }
        let source = read_source(open_regular(located)?)?;
        self.sources.borrow_mut().insert(located.to_owned(), Arc::clone(&source));
        Ok(source)
    }
}

/// Opening a named pipe would wait for a writer for ever, and a device may never end.
pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    File::open(path)
}

/// Reads and parses a stream, stopping as soon as it is too long to load.
pub(crate) fn read_source(stream: impl Read) -> io::Result<Arc<SourceFile>> {
    const TYPICAL_BYTES: usize = 16 * 1024;
    let mut bytes = Vec::with_capacity(TYPICAL_BYTES);
    stream.take(SourceFile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(Arc::new(SourceFile::new(bytes)))
}

/// Swaps the file in one step wherever that can be done, so that a full disk or a crash leaves the old
/// text whole. `path` is a real path.
pub(crate) fn replace(path: &Path, before: &str, after: &str) -> Result<(), Failure> {
    swap(path, before, after)
        .map_err(|error| Failure::Output(io::Error::other(format!("{}: {error}", path.display()))))
}

fn swap(path: &Path, before: &str, after: &str) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    if fs::read(path)? != before.as_bytes() {
        return Err(io::Error::other("it changed after it was read"));
    }
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return Err(io::ErrorKind::IsADirectory.into());
    };
    let write = |file: &mut File| {
        file.write_all(after.as_bytes())?;
        file.sync_all()
    };
    let attributes = Some(Attributes::of(&rustix::fs::stat(path)?));
    let new = NewFile { size: after.len() as u64, write: &write, attributes };
    replace_file(&draft_name()?, &pass_into(rustix::fs::CWD, folder.as_os_str())?, name, &new)
}
