//! Where a path really leads.
//!
//! Invariant: the system never follows a link for us. A path is walked one name at a time, each
//! folder opened from the one before with links off, and every later call starts from the last of
//! those handles. So the place that is judged is the place that is used, whatever is swapped
//! meanwhile.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{self, FileType};
use rustix::io::Errno;

use super::disk::{self, Status};
use super::open::Content;
use super::refusals::is_system_path;
use super::stage::Stage;

/// The most links that one path may pass through, as on Linux. A loop ends here.
const MAX_LINKS: usize = 40;

/// A name in an open folder. Nothing of that name need exist.
pub(super) struct Place<'a> {
    /// The absolute path, with no link in it.
    pub(super) real: PathBuf,
    /// The deepest folder on the way that exists.
    pub(super) folder: OwnedFd,
    /// The folders below that one which do not, outermost first.
    pub(super) missing: Vec<OsString>,
    pub(super) name: OsString,
    /// Whether the last name of the path that led here is a link.
    pub(super) named_by_link: bool,
    /// What lies over the disk. The handles above know nothing of it.
    pub(super) stage: &'a Stage,
}

/// What a link at the very end of a path stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastLink {
    Target,
    Itself,
}

impl<'a> Place<'a> {
    /// Follows an absolute path. What is missing is followed as text, so that the result says
    /// nothing about what exists until it has been judged.
    pub(super) fn find(path: &Path, last_link: LastLink, stage: &'a Stage) -> io::Result<Self> {
        let mut cursor = Cursor::at_root()?;
        // A stack: the next name is last, and a link's target is pushed in front of the rest.
        let mut remaining: Vec<OsString> = names(path).rev().collect();
        let mut links_followed = 0;
        let mut named_by_link = false;
        while let Some(name) = remaining.pop() {
            let is_last = remaining.is_empty();
            if name == ".." {
                // Back along our own handles, since the system's `..` changes if a folder is moved.
                cursor.truncate(cursor.names.len().saturating_sub(1));
            } else if is_last && last_link == LastLink::Itself {
                cursor.names.push(name);
            } else if let Some(target) = cursor.advance(name, is_last, stage)? {
                links_followed += 1;
                if links_followed > MAX_LINKS {
                    return Err(Errno::LOOP.into());
                }
                if is_last {
                    named_by_link = true;
                }
                if target.is_absolute() {
                    cursor.truncate(0);
                }
                remaining.extend(names(&target).rev());
            }
            // Checked on the way, since `/proc` holds links that lead out of it again.
            if cursor.is_at_system_folder() {
                return Err(Errno::ACCESS.into());
            }
        }
        Ok(cursor.into_place(named_by_link, stage))
    }

    /// The folder that holds the name.
    pub(super) fn parent(&self) -> io::Result<BorrowedFd<'_>> {
        if !self.missing.is_empty() {
            return Err(Errno::NOENT.into());
        }
        Ok(self.folder.as_fd())
    }

    /// How many of the folders above it would have to be made.
    pub(super) fn absent_folders(&self) -> usize {
        let mut count = 0;
        for folder in self.real.ancestors().skip(1) {
            // The stage may have made a folder that the disk lacks, or removed one that it has.
            let is_absent = match self.stage.status(folder) {
                Some(staged) => staged.is_none(),
                None => count < self.missing.len(),
            };
            if !is_absent {
                break;
            }
            count += 1;
        }
        count
    }

    /// What is there, if anything.
    pub(super) fn status(&self) -> io::Result<Option<Status>> {
        if let Some(staged) = self.stage.status(&self.real) {
            return Ok(staged);
        }
        let Ok(parent) = self.parent() else { return Ok(None) };
        disk::status(parent, &self.name)
    }

    pub(super) fn kind(&self) -> io::Result<Option<FileType>> {
        Ok(self.status()?.map(|status| status.kind))
    }

    pub(super) fn open_file(&self) -> io::Result<Content> {
        self.stage.open_file(&self.real, self.parent().ok(), &self.name)
    }
}

/// How far a path has been followed.
struct Cursor {
    root: OwnedFd,
    /// From the root, with no link among them.
    names: Vec<OsString>,
    /// A handle for each of the first names, as far as they are folders that exist.
    folders: Vec<OwnedFd>,
}

impl Cursor {
    fn at_root() -> io::Result<Self> {
        let root = disk::pass_into(fs::CWD, "/".as_ref())?;
        Ok(Self { root, names: Vec::new(), folders: Vec::new() })
    }

    fn truncate(&mut self, depth: usize) {
        self.names.truncate(depth);
        self.folders.truncate(depth);
    }

    fn is_at_system_folder(&self) -> bool {
        let [top] = self.names.as_slice() else { return false };
        is_system_path(&Path::new("/").join(top))
    }

    /// Steps to a name, unless it is a link: then it gives the target.
    fn advance(
        &mut self,
        name: OsString,
        is_last: bool,
        stage: &Stage,
    ) -> io::Result<Option<PathBuf>> {
        // Below a name that is not a folder there is nothing to open, so the rest is only text.
        if self.folders.len() < self.names.len() {
            self.names.push(name);
            return Ok(None);
        }
        let here = self.folders.last().unwrap_or(&self.root).as_fd();
        // The last name is never entered, so it is only checked for being a link.
        let entered = if is_last { Err(Errno::NOTDIR) } else { disk::pass_into(here, &name) };
        match entered {
            Ok(folder) => self.folders.push(folder),
            Err(Errno::NOENT | Errno::NAMETOOLONG) => {}
            // A link that the stage has removed or replaced leads nowhere.
            Err(_) if !stage.is_empty() && stage.contains(&self.real().join(&name)) => {}
            // Systems differ in which of these a link gives.
            Err(Errno::NOTDIR | Errno::LOOP | Errno::MLINK) => {
                if let Some(target) = link_target(here, &name)? {
                    return Ok(Some(target));
                }
            }
            Err(other) => return Err(other.into()),
        }
        self.names.push(name);
        Ok(None)
    }

    fn real(&self) -> PathBuf {
        let mut real = PathBuf::from("/");
        real.extend(&self.names);
        real
    }

    fn into_place(mut self, named_by_link: bool, stage: &Stage) -> Place<'_> {
        let real = self.real();
        // The root has no name in any folder but itself.
        let name = self.names.pop().unwrap_or_else(|| ".".into());
        // A path that ends in `..` leaves a handle on its last name, and a place holds the parent.
        self.folders.truncate(self.names.len());
        let missing = self.names.split_off(self.folders.len());
        let folder = self.folders.pop().unwrap_or(self.root);
        Place { real, folder, missing, name, named_by_link, stage }
    }
}

/// The names in a path, `..` among them.
fn names(path: &Path) -> impl DoubleEndedIterator<Item = OsString> {
    path.components()
        .filter(|component| matches!(component, Component::Normal(_) | Component::ParentDir))
        .map(|component| component.as_os_str().to_owned())
}

/// Where a name points, if it is a link.
fn link_target(folder: BorrowedFd, name: &OsStr) -> io::Result<Option<PathBuf>> {
    match fs::readlinkat(folder, name, Vec::new()) {
        Ok(target) => Ok(Some(OsStr::from_bytes(target.as_bytes()).into())),
        // `INVAL` means that the name exists and is not a link.
        Err(Errno::INVAL | Errno::NOENT | Errno::NAMETOOLONG) => Ok(None),
        Err(other) => Err(other.into()),
    }
}
