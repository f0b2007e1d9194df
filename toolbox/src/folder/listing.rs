//! Finding the sources and links below a folder, however deep it is and whatever changes meanwhile.
//!
//! Invariant: no link is followed, no file is opened, and the work is bounded by [`MAX_ENTRIES`].

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, Dir, FileType, Mode, OFlags};
use rustix::io::Errno;

use super::names::{is_covered, is_entered_only_through_links};
use super::obstacle::{MAX_ENTRIES, Obstacle};

/// Folders down to this depth stay open while those in them are listed. Deeper ones are found again by
/// `..`, so that no depth uses up the process's handles.
const MAX_OPEN_FOLDERS: usize = 16;

/// What is in a toolbox. Paths start at the toolbox, and have no link among their folders.
#[derive(Default)]
pub(super) struct Listing {
    /// Whatever has a covered file's name, and is neither a folder nor a link.
    pub(super) files: BTreeSet<PathBuf>,
    pub(super) links: BTreeSet<PathBuf>,
    /// Folders that could not be listed, such as a volume's `lost+found`.
    pub(super) unreadable_folders: Vec<Obstacle>,
    pub(super) entries: usize,
}

/// A folder whose own entries are known, and whose folders are being listed.
struct Level {
    handle: Option<OwnedFd>,
    inode: (u64, u64),
    folders_left: Vec<OsString>,
}

impl Listing {
    /// Adds all that is below `start`, which is a path from `toolbox`.
    pub(super) fn add_tree(&mut self, toolbox: &Path, start: &Path) -> Result<(), Obstacle> {
        let mut path = start.to_owned();
        let top = open_folder(fs::CWD, toolbox.join(start).as_os_str());
        let mut levels = Vec::from_iter(self.enter(top, &path)?);
        while let Some(level) = levels.last_mut() {
            let Some(handle) = &level.handle else { break };
            let Some(name) = level.folders_left.pop() else {
                leave(&mut levels).map_err(|cause| unreadable(&path, &cause))?;
                path.pop();
                continue;
            };
            let opened = open_folder(handle, &name);
            path.push(name);
            let Some(inner) = self.enter(opened, &path)? else {
                path.pop();
                continue;
            };
            if levels.len() > MAX_OPEN_FOLDERS
                && let Some(outer) = levels.last_mut()
            {
                outer.handle = None;
            }
            levels.push(inner);
        }
        Ok(())
    }

    /// Lists one folder. There is no level for one that is gone or cannot be read.
    fn enter(
        &mut self,
        opened: io::Result<OwnedFd>,
        path: &Path,
    ) -> Result<Option<Level>, Obstacle> {
        let listed = opened.and_then(|handle| self.list(handle, path));
        if self.entries > MAX_ENTRIES {
            return Err(Obstacle::TooManyEntries);
        }
        let cause = match listed {
            Ok(level) => return Ok(Some(level)),
            Err(cause) => cause,
        };
        let is_toolbox = path.as_os_str().is_empty();
        match Errno::from_io_error(&cause) {
            // A call has removed the folder, or put something else there, since it was seen.
            Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP) if !is_toolbox => {}
            // What cannot be read cannot run. If it was approved, its absence stops the toolbox.
            Some(Errno::ACCESS) if !is_toolbox => {
                self.unreadable_folders.push(unreadable(path, &cause))
            }
            _ => return Err(unreadable(path, &cause)),
        }
        Ok(None)
    }

    fn list(&mut self, handle: OwnedFd, path: &Path) -> io::Result<Level> {
        let mut folders_left = Vec::new();
        for entry in Dir::read_from(&handle)? {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name == "." || name == ".." {
                continue;
            }
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                break;
            }
            match kind_of(&handle, name, entry.file_type()) {
                None => {}
                Some(FileType::Directory) if is_entered_only_through_links(name) => {}
                Some(FileType::Directory) => folders_left.push(name.to_owned()),
                Some(FileType::Symlink) => _ = self.links.insert(path.join(name)),
                // Whether a document is the toolbox's own is told later, from its whole path.
                Some(_) if is_covered(&name.to_string_lossy()) => {
                    _ = self.files.insert(path.join(name))
                }
                Some(_) => {}
            }
        }
        Ok(Level { inode: inode(&handle)?, handle: Some(handle), folders_left })
    }
}

/// Drops the innermost level, and opens the one above it again if need be.
fn leave(levels: &mut Vec<Level>) -> io::Result<()> {
    let inner = levels.pop().and_then(|level| level.handle);
    let (Some(inner), Some(outer @ Level { handle: None, .. })) = (inner, levels.last_mut()) else {
        return Ok(());
    };
    let handle = open_folder(inner, "..".as_ref())?;
    if inode(&handle)? != outer.inode {
        return Err(io::Error::other("it was moved while it was being read"));
    }
    outer.handle = Some(handle);
    Ok(())
}

fn open_folder(parent: impl AsFd, name: &OsStr) -> io::Result<OwnedFd> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    Ok(fs::openat(parent, name, flags, Mode::empty())?)
}

#[allow(clippy::unnecessary_cast, reason = "these fields have other types on other systems")]
fn inode(folder: &OwnedFd) -> io::Result<(u64, u64)> {
    let status = fs::fstat(folder)?;
    Ok((status.st_dev as u64, status.st_ino as u64))
}

/// Some file systems do not say in a listing what an entry is. There is no kind for one that is gone.
fn kind_of(folder: &OwnedFd, name: &OsStr, listed: FileType) -> Option<FileType> {
    if listed != FileType::Unknown {
        return Some(listed);
    }
    let status = fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW).ok()?;
    Some(FileType::from_raw_mode(status.st_mode))
}

fn unreadable(folder: &Path, cause: &io::Error) -> Obstacle {
    let is_toolbox = folder.as_os_str().is_empty();
    let path = if is_toolbox { ".".to_owned() } else { format!("{}/", folder.display()) };
    Obstacle::Unreadable { path, cause: cause.to_string() }
}
