//! Looking at files and folders.
//!
//! Invariant: nothing is said about a place, not even whether it exists, before it has a permit.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::Path;

use rustix::fs::FileType;

use super::disk::Status;
use super::open::Content;
use super::permit::{Access, Permit};
use super::place::LastLink;
use super::refusals::is_system_path;
use super::walk::{self, Visit, Walk};
use super::{Files, OpenFile, fault};
use crate::error::Result;
use crate::gate::Read;

/// What a program may learn about a file or folder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Info {
    pub(crate) is_folder: bool,
    pub(crate) is_link: bool,
    /// In bytes; 0 for anything but a regular file.
    pub(crate) size: i64,
    /// In Unix seconds.
    pub(crate) modified: i64,
}

impl Info {
    fn of(status: &Status) -> Self {
        let kind = status.kind;
        Self {
            is_folder: kind.is_dir(),
            is_link: kind.is_symlink(),
            size: if kind.is_file() { status.size } else { 0 },
            modified: status.modified,
        }
    }
}

impl Files<'_> {
    pub(crate) fn open(&self, path: &str) -> Result<OpenFile> {
        OpenFile::at(&self.permit(Access::Read, path, LastLink::Target)?)
    }

    /// Describes what a path leads to, if that exists.
    pub(crate) fn info(&self, path: &str) -> Result<Option<Info>> {
        let permit = self.permit(Access::Read, path, LastLink::Target)?;
        let is_link = permit.place().named_by_link;
        Ok(permit.status()?.map(|status| Info { is_link, ..Info::of(&status) }))
    }

    /// A folder's entries, sorted by name.
    pub(crate) fn list(&self, path: &str) -> Result<Vec<(String, Info)>> {
        let permit = self.permit(Access::Read, path, LastLink::Target)?;
        if permit.kind()? != Some(FileType::Directory) {
            return Err(permit.error("Not a directory"));
        }
        let place = permit.place();
        self.gate.tell_read(|| Read::Listing(place.real.clone()))?;
        let mut entries =
            walk::list(place).map_err(|cause| permit.cannot("list directory", &cause))?;
        entries.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        let described = entries.into_iter().map(|entry| {
            let mut info = Info::of(&entry.status);
            if info.is_link {
                info.is_folder = self.leads_to_readable_folder(&place.real.join(&entry.name));
            }
            (entry.name.to_string_lossy().into_owned(), info)
        });
        Ok(described.collect())
    }

    fn leads_to_readable_folder(&self, link: &Path) -> bool {
        self.find(link, LastLink::Target).is_ok_and(|target| {
            self.may(Access::Read, &target.real)
                && matches!(target.kind(), Ok(Some(FileType::Directory)))
        })
    }

    /// Visits a file, or else the regular files below a folder in the order of their paths. Only
    /// those with a wanted name are opened.
    pub(crate) fn each_file(
        &self,
        path: &str,
        wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(OpenFile) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let wanted = |name: &OsStr| wanted(&name.to_string_lossy());
        let permit = self.permit(Access::Read, path, LastLink::Target)?;
        match permit.kind()? {
            None => return Err(permit.error("grep: path not found")),
            Some(FileType::Directory) => self.judge_tree(&permit)?,
            Some(_) if Path::new(permit.path()).file_name().is_some_and(wanted) => {
                return visit(OpenFile::at(&permit)?).map(drop);
            }
            Some(_) => return Ok(()),
        }
        self.gate.tell_read(|| Read::Listing(permit.place().real.clone()))?;
        let mut walk = Walk::below(permit.place()).map_err(|it| permit.cannot("search", &it))?;
        while let Some(found) = walk.advance() {
            let path = permit.path_below(&found.path).to_string();
            let real = permit.place().real.join(&found.path);
            // A private folder is entered, since a grant may name a file in it.
            if !found.entry.is_folder() && self.is_protected(Access::Read, &real) {
                continue;
            }
            let opened = if found.entry.is_folder() {
                let folder = found.path;
                if is_system_path(&real) {
                    continue;
                }
                self.gate.tell_read(|| Read::Listing(real))?;
                walk.enter(&folder).map(|()| None)
            } else if wanted(&found.entry.name) {
                self.gate.tell_read(|| Read::Entry(real))?;
                self.open_within(&permit, &found)
            } else {
                continue;
            };
            match opened {
                Ok(Some(file)) => {
                    if visit(OpenFile::new(path, file))?.is_break() {
                        break;
                    }
                }
                Ok(None) => {}
                // It went away after the folder was listed.
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => return Err(fault::cannot("search", &path, &cause)),
            }
        }
        Ok(())
    }

    /// Opens what a walk found, if it is a regular file or a link to one in the same tree.
    fn open_within(&self, tree: &Permit, found: &Visit) -> io::Result<Option<Content>> {
        let root = &tree.place().real;
        match found.entry.status.kind {
            FileType::RegularFile => found.open_file().map(Some),
            FileType::Symlink => match self.find(&root.join(&found.path), LastLink::Target) {
                Ok(target)
                    if target.real.starts_with(root)
                        && !self.is_protected(Access::Read, &target.real)
                        && target.kind()? == Some(FileType::RegularFile) =>
                {
                    target.open_file().map(Some)
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }
}
