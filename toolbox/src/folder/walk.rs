//! Reading the covered files of a folder.
//!
//! Invariant: no link is followed, nothing is waited for, and the work is bounded by the limits
//! below, which are those of Lampson.

use std::collections::BTreeMap;
use std::fs::{self, DirEntry, File, FileType};
use std::io::{self, Read};
use std::path::Path;

use rustix::fs::{Mode, OFlags};

use super::names::{is_covered, is_source};

const MAX_FILE_BYTES: usize = 1_000_000;
const MAX_TOTAL_BYTES: usize = 5_000_000;
const MAX_SOURCES: usize = 500;
const MAX_ENTRIES: usize = 5_000;

/// Why a folder can be neither approved nor run. Paths start at the toolbox.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    /// The folder's own name is a symbolic link.
    #[error("the toolbox's folder is a link")]
    LinkedFolder,
    /// It holds a symbolic link.
    #[error("`{0}` is a link")]
    Link(String),
    /// A covered file or a folder cannot be read.
    #[error("`{path}` is unreadable: {cause}")]
    Unreadable {
        /// Which one.
        path: String,
        /// Why not.
        cause: String,
    },
    /// One covered file is too large.
    #[error("`{0}` is too big: it has over {MAX_FILE_BYTES} bytes")]
    FileTooBig(String),
    /// The covered files are too large together.
    #[error("the toolbox is too big: its covered files have over {MAX_TOTAL_BYTES} bytes")]
    TooManyBytes,
    /// There are too many sources.
    #[error("the toolbox is too big: it has over {MAX_SOURCES} `.syn` files")]
    TooManySources,
    /// There are too many entries, data included.
    #[error("the toolbox is too big: it has over {MAX_ENTRIES} files and folders")]
    TooManyEntries,
}

impl Obstacle {
    pub(super) fn may_hide(&self, file: &str) -> bool {
        match self {
            Self::LinkedFolder => false,
            Self::Link(path) | Self::Unreadable { path, .. } | Self::FileTooBig(path) => {
                path == "." || Path::new(file).starts_with(path)
            }
            Self::TooManyBytes | Self::TooManySources | Self::TooManyEntries => true,
        }
    }
}

#[derive(Default)]
pub(super) struct Walk {
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) obstacles: Vec<Obstacle>,
    bytes: usize,
    sources: usize,
    entries: usize,
}

pub(super) fn read(folder: &Path) -> Walk {
    let mut walk = Walk::default();
    if folder.is_symlink() {
        walk.obstacles.push(Obstacle::LinkedFolder);
    }
    if let Err(limit) = walk.tree(folder) {
        walk.obstacles.push(limit);
    }
    walk.obstacles.sort();
    walk
}

impl Walk {
    /// Only a limit on the whole ends the walk early. Any other obstacle is noted and passed.
    fn tree(&mut self, root: &Path) -> Result<(), Obstacle> {
        // Each folder waits with its path from the toolbox, which ends in `/` unless it is empty.
        let mut folders = vec![(root.to_owned(), String::new())];
        while let Some((folder, prefix)) = folders.pop() {
            let entries = match list(&folder) {
                Ok(entries) => entries,
                Err(cause) => {
                    self.unreadable(if prefix.is_empty() { "." } else { &prefix }, &cause);
                    continue;
                }
            };
            self.entries += entries.len();
            if self.entries > MAX_ENTRIES {
                return Err(Obstacle::TooManyEntries);
            }
            for (kind, entry) in entries {
                let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if kind.is_symlink() {
                    self.obstacles.push(Obstacle::Link(path));
                } else if kind.is_dir() {
                    folders.push((entry.path(), path + "/"));
                } else if is_covered(&path) {
                    self.file(&entry.path(), path)?;
                }
            }
        }
        Ok(())
    }

    fn file(&mut self, place: &Path, path: String) -> Result<(), Obstacle> {
        if is_source(&path) {
            self.sources += 1;
        }
        if self.sources > MAX_SOURCES {
            return Err(Obstacle::TooManySources);
        }
        // Two names that are not UTF-8 could stand under one path, and one would go unseen.
        if !place.ends_with(&path) {
            self.unreadable(&path, &io::Error::other("its name is not UTF-8"));
            return Ok(());
        }
        match read_file(place) {
            Ok(bytes) => {
                self.bytes += bytes.len();
                if self.bytes > MAX_TOTAL_BYTES {
                    return Err(Obstacle::TooManyBytes);
                }
                self.files.insert(path, bytes);
            }
            Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                self.obstacles.push(Obstacle::FileTooBig(path));
            }
            Err(cause) => self.unreadable(&path, &cause),
        }
        Ok(())
    }

    fn unreadable(&mut self, path: &str, cause: &io::Error) {
        self.obstacles.push(Obstacle::Unreadable { path: path.into(), cause: cause.to_string() });
    }
}

/// A folder's entries, up to one more than the limit, which is enough to pass it.
fn list(folder: &Path) -> io::Result<Vec<(FileType, DirEntry)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)?.take(MAX_ENTRIES + 1) {
        let entry = entry?;
        entries.push((entry.file_type()?, entry));
    }
    Ok(entries)
}

fn read_file(place: &Path) -> io::Result<Vec<u8>> {
    // Opening a named pipe would otherwise wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(place, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
