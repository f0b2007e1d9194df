//! Where a path really leads.
//!
//! Invariant: the system never follows a link for us. A path is walked one name at a time, each
//! folder opened from the one before with links off, and every later call starts from the last of
//! those handles. So the place that is judged is the place that is used, whatever is swapped
//! meanwhile.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{self, FileType, OFlags};
use rustix::io::Errno;

use super::disk::{Status, open_file, pass_into, status};
use super::open::Content;
use super::refusals::is_system_path;
use super::stage::{Stage, State};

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
        let mut trail = Trail::from_root()?;
        let mut ahead: Vec<OsString> = steps(path).rev().collect();
        let (mut links, mut named_by_link) = (0, false);
        while let Some(name) = ahead.pop() {
            let is_last = ahead.is_empty();
            if name == ".." {
                trail.keep(trail.names.len().saturating_sub(1));
            } else if is_last && last_link == LastLink::Itself {
                trail.names.push(name);
            } else if let Some(target) = trail.advance(name, is_last, stage)? {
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
        Ok(trail.into_place(named_by_link, stage))
    }

    /// The folder that holds the name.
    pub(super) fn parent(&self) -> io::Result<BorrowedFd<'_>> {
        if self.missing.is_empty() { Ok(self.folder.as_fd()) } else { Err(Errno::NOENT.into()) }
    }

    /// How many of the folders above it would have to be made.
    pub(super) fn absent_folders(&self) -> usize {
        let is_absent = |(level, folder): &(usize, &Path)| match self.stage.status(folder) {
            Some(staged) => staged.is_none(),
            None => *level < self.missing.len(),
        };
        self.real.ancestors().skip(1).enumerate().take_while(is_absent).count()
    }

    /// What is there, if anything.
    pub(super) fn status(&self) -> io::Result<Option<Status>> {
        match self.stage.status(&self.real) {
            Some(staged) => Ok(staged),
            None => self.parent().map_or(Ok(None), |parent| status(parent, &self.name)),
        }
    }

    pub(super) fn kind(&self) -> io::Result<Option<FileType>> {
        Ok(self.status()?.map(|status| status.kind))
    }

    pub(super) fn open_file(&self) -> io::Result<Content> {
        read(self.parent().ok(), &self.name, self.stage.state(&self.real))
    }
}

/// Opens a file as the program sees it, given its folder on the disk and its state on the stage.
pub(super) fn read(
    parent: Option<BorrowedFd>,
    name: &OsStr,
    staged: Option<State>,
) -> io::Result<Content> {
    let from_disk = || open_file(parent.ok_or(Errno::NOENT)?, name, OFlags::RDONLY);
    match staged {
        None => from_disk().map(Content::Disk),
        Some(State::Removed) => Err(Errno::NOENT.into()),
        Some(State::Folder) => Err(Errno::ISDIR.into()),
        Some(State::File { follows: None, content }) => Ok(Content::Staged(content)),
        Some(State::File { content, .. }) => {
            let mut whole = Vec::new();
            from_disk()?.chain(content.as_slice()).read_to_end(&mut whole)?;
            Ok(Content::Staged(whole.into()))
        }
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
    fn advance(
        &mut self,
        name: OsString,
        is_last: bool,
        stage: &Stage,
    ) -> io::Result<Option<PathBuf>> {
        if self.folders.len() == self.names.len() {
            let here = self.folders.last().unwrap_or(&self.root).as_fd();
            let entered = if is_last { Err(Errno::NOTDIR) } else { pass_into(here, &name) };
            match entered {
                Ok(folder) => self.folders.push(folder),
                Err(Errno::NOENT | Errno::NAMETOOLONG) => {}
                // A link that the stage has removed or replaced leads nowhere.
                Err(_) if !stage.is_empty() && stage.state(&self.real().join(&name)).is_some() => {}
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

    fn real(&self) -> PathBuf {
        let mut real = PathBuf::from("/");
        real.extend(&self.names);
        real
    }

    fn into_place(mut self, named_by_link: bool, stage: &Stage) -> Place<'_> {
        let real = self.real();
        let name = self.names.pop().unwrap_or_else(|| ".".into());
        self.folders.truncate(self.names.len());
        let missing = self.names.split_off(self.folders.len());
        let folder = self.folders.pop().unwrap_or(self.root);
        Place { real, folder, missing, name, named_by_link, stage }
    }
}

fn steps(path: &Path) -> impl DoubleEndedIterator<Item = OsString> {
    path.components()
        .filter(|step| matches!(step, Component::Normal(_) | Component::ParentDir))
        .map(|step| step.as_os_str().to_owned())
}
