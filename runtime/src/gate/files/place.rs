//! Where a path really leads.
//!
//! Invariant: the system never follows a link for us. A path is walked one name at a time, each
//! folder opened from the one before with links off, and every later call starts from the last of
//! those handles. So the place that is judged is the place that is used, whatever is swapped
//! meanwhile.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::refusals::is_system_path;

/// The most links that one path may pass through, as on Linux. A loop ends here.
const MAX_LINKS: usize = 40;

/// Linux can hold a folder that the user may pass through and not list.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::RDONLY;

/// A name in an open folder. Nothing of that name need exist.
pub(super) struct Place {
    /// The absolute path, with no link in it.
    pub(super) real: PathBuf,
    /// The deepest folder on the way that exists.
    pub(super) folder: OwnedFd,
    /// The folders below that one which do not, outermost first.
    pub(super) missing: Vec<OsString>,
    pub(super) name: OsString,
    /// Whether the last name of the path that led here is a link.
    pub(super) named_by_link: bool,
}

/// What a link at the very end of a path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastLink {
    Target,
    Itself,
}

impl Place {
    /// Follows an absolute path. What is missing is followed as text, so that the result says
    /// nothing about what exists until it has been judged.
    pub(super) fn find(path: &Path, last_link: LastLink) -> io::Result<Self> {
        let mut trail = Trail::from_root()?;
        let mut ahead: Vec<OsString> = steps(path).rev().collect();
        let (mut links, mut named_by_link) = (0, false);
        while let Some(name) = ahead.pop() {
            let is_last = ahead.is_empty();
            if name == ".." {
                trail.keep(trail.names.len().saturating_sub(1));
            } else if is_last && last_link == LastLink::Itself {
                trail.names.push(name);
            } else if let Some(target) = trail.advance(name, is_last)? {
                links += 1;
                if links > MAX_LINKS {
                    return Err(Errno::LOOP.into());
                }
                named_by_link |= is_last;
                if target.is_absolute() {
                    trail.keep(0);
                }
                ahead.extend(steps(&target).rev());
            }
            // Checked on the way, since `/proc` holds links that lead out of it again.
            if matches!(trail.names.as_slice(), [top] if is_system_path(&Path::new("/").join(top)))
            {
                return Err(Errno::ACCESS.into());
            }
        }
        Ok(trail.into_place(named_by_link))
    }

    /// The folder that holds the name.
    pub(super) fn parent(&self) -> io::Result<BorrowedFd<'_>> {
        if self.missing.is_empty() { Ok(self.folder.as_fd()) } else { Err(Errno::NOENT.into()) }
    }

    /// What is there, if anything.
    pub(super) fn status(&self) -> io::Result<Option<Stat>> {
        self.parent().map_or(Ok(None), |parent| status(parent, &self.name))
    }

    pub(super) fn kind(&self) -> io::Result<Option<FileType>> {
        Ok(self.status()?.as_ref().map(kind))
    }

    pub(super) fn open_file(&self) -> io::Result<File> {
        open_file(self.parent()?, &self.name, OFlags::RDONLY)
    }
}

/// The way walked so far.
struct Trail {
    root: OwnedFd,
    names: Vec<OsString>,
    /// A handle for each of the first names, as far as they are folders that exist.
    folders: Vec<OwnedFd>,
}

impl Trail {
    fn from_root() -> io::Result<Self> {
        let root = pass_into(fs::CWD, "/".as_ref())?;
        Ok(Self { root, names: Vec::new(), folders: Vec::new() })
    }

    fn keep(&mut self, depth: usize) {
        self.names.truncate(depth);
        self.folders.truncate(depth);
    }

    /// Steps to a name, unless it is a link: then it gives the target.
    fn advance(&mut self, name: OsString, is_last: bool) -> io::Result<Option<PathBuf>> {
        if self.folders.len() == self.names.len() {
            let here = self.folders.last().unwrap_or(&self.root).as_fd();
            let entered = if is_last { Err(Errno::NOTDIR) } else { pass_into(here, &name) };
            match entered {
                Ok(folder) => self.folders.push(folder),
                Err(Errno::NOENT | Errno::NAMETOOLONG) => {}
                // Systems differ in which of these a link gives.
                Err(Errno::NOTDIR | Errno::LOOP | Errno::MLINK) => {
                    match fs::readlinkat(here, &name, Vec::new()) {
                        Ok(target) => return Ok(Some(OsStr::from_bytes(target.as_bytes()).into())),
                        Err(Errno::INVAL | Errno::NOENT | Errno::NAMETOOLONG) => {}
                        Err(other) => return Err(other.into()),
                    }
                }
                Err(other) => return Err(other.into()),
            }
        }
        self.names.push(name);
        Ok(None)
    }

    fn into_place(mut self, named_by_link: bool) -> Place {
        let mut real = PathBuf::from("/");
        real.extend(&self.names);
        let name = self.names.pop().unwrap_or_else(|| ".".into());
        self.folders.truncate(self.names.len());
        let missing = self.names.split_off(self.folders.len());
        let folder = self.folders.pop().unwrap_or(self.root);
        Place { real, folder, missing, name, named_by_link }
    }
}

fn steps(path: &Path) -> impl DoubleEndedIterator<Item = OsString> {
    path.components()
        .filter(|step| matches!(step, Component::Normal(_) | Component::ParentDir))
        .map(|step| step.as_os_str().to_owned())
}

/// Opens a folder, never a link to one, in order to reach what is in it.
pub(super) fn pass_into(parent: impl AsFd, name: &OsStr) -> rustix::io::Result<OwnedFd> {
    let flags = PASS_THROUGH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    fs::openat(parent, name, flags, Mode::empty())
}

/// Opens a regular file, never a link to one. The open does not block, so a named pipe is refused
/// at once, and it is the handle that is examined, so a swap changes nothing.
pub(super) fn open_file(parent: impl AsFd, name: &OsStr, access: OFlags) -> io::Result<File> {
    let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let handle = fs::openat(parent, name, flags, Mode::from_raw_mode(0o666))?;
    require_regular(&fs::fstat(&handle)?)?;
    Ok(handle.into())
}

pub(super) fn require_regular(status: &Stat) -> io::Result<()> {
    match kind(status) {
        FileType::RegularFile => Ok(()),
        FileType::Directory => Err(Errno::ISDIR.into()),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

/// What a folder holds under a name, if anything. A link is described itself.
pub(super) fn status(parent: impl AsFd, name: &OsStr) -> io::Result<Option<Stat>> {
    match fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW) {
        Ok(status) => Ok(Some(status)),
        Err(Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
        Err(other) => Err(other.into()),
    }
}

pub(super) fn kind(status: &Stat) -> FileType {
    FileType::from_raw_mode(status.st_mode)
}
