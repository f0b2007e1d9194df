//! Looking at files and folders.
//!
//! Invariant: nothing is said about a place, not even whether it exists, before it has a permit.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::Path;

use rustix::fs::FileType;
use synsema_bytecode::capability::{Capability, Use};

use super::access::{Access, Files};
use super::disk::Status;
use super::open::{Content, OpenFile};
use super::permit::Permit;
use super::place::LastLink;
use super::refusals::is_system_path;
use super::walk::{Visit, Walk};
use super::{fault, walk};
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
        self.permit(Access::Read, path, LastLink::Target)?.open_file()
    }

    /// Describes what a path leads to, if that exists.
    pub(crate) fn info(&self, path: &str) -> Result<Option<Info>> {
        let permit = self.permit(Access::Read, path, LastLink::Target)?;
        let is_link = permit.place().named_by_link;
        let Some(mut status) = permit.status()? else { return Ok(None) };
        if self.gate.stage.contains(&permit.place().real) {
            // The time of a staged write is a reading of the clock, which a commit must repeat.
            status.modified = self.gate.replayed_time(status.modified as f64) as i64;
        }
        Ok(Some(Info { is_link, ..Info::of(&status) }))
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
        let mut listing = Vec::with_capacity(entries.len());
        for entry in entries {
            self.note_entry(&permit, Path::new(&entry.name))?;
            let mut info = Info::of(&entry.status);
            if info.is_link {
                info.is_folder = self.leads_to_readable_folder(&place.real.join(&entry.name));
            }
            listing.push((entry.name.to_string_lossy().into_owned(), info));
        }
        Ok(listing)
    }

    /// Tells the supervisor of something that is found below a folder, if it is private by either name.
    pub(super) fn note_entry(&self, folder: &Permit, below: &Path) -> Result<()> {
        if self.gate.flow_rules().is_none() {
            return Ok(());
        }
        let written =
            Use::path(Capability::FileRead, &folder.path_below(below), self.gate.anchors());
        self.gate.note_if_private(&written)?;
        self.note_if_private(Access::Read, &folder.place().real.join(below))
    }

    fn leads_to_readable_folder(&self, link: &Path) -> bool {
        let Ok(target) = self.find(link, LastLink::Target) else { return false };
        // Even the kind of a target is kept from a program that may not read it.
        self.may(Access::Read, &target.real)
            && matches!(target.kind(), Ok(Some(FileType::Directory)))
    }

    /// Visits a file, or else the regular files below a folder in the order of their paths. Only
    /// those with a wanted name are opened.
    pub(crate) fn each_file(
        &self,
        path: &str,
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(OpenFile) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let is_wanted = |name: &OsStr| is_wanted(&name.to_string_lossy());
        let permit = self.permit(Access::Read, path, LastLink::Target)?;
        let Some(kind) = permit.kind()? else { return Err(permit.error("grep: path not found")) };
        if kind.is_dir() {
            return self.each_file_below(&permit, is_wanted, visit);
        }
        if Path::new(permit.path()).file_name().is_some_and(is_wanted) {
            // There is no other file to stop before.
            _ = visit(permit.open_file()?)?;
        }
        Ok(())
    }

    fn each_file_below(
        &self,
        tree: &Permit,
        is_wanted: impl Fn(&OsStr) -> bool,
        mut visit: impl FnMut(OpenFile) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        // One verdict covers the whole tree, so below only what no grant opens is checked.
        self.judge_tree(tree)?;
        self.gate.tell_read(|| Read::Listing(tree.place().real.clone()))?;
        let mut walk = Walk::below(tree.place()).map_err(|cause| tree.cannot("search", &cause))?;
        while let Some(found) = walk.advance() {
            let path = tree.path_below(&found.path).to_string();
            let real = tree.place().real.join(&found.path);
            let failed = |cause| fault::cannot("search", &path, &cause);
            if found.entry.is_folder() {
                if is_system_path(&real) {
                    continue;
                }
                // A private folder is entered, since a grant may name a file in it.
                self.gate.tell_read(|| Read::Listing(real))?;
                let folder = found.path;
                unless_vanished(walk.enter(&folder)).map_err(failed)?;
                continue;
            }
            if self.is_protected(Access::Read, &real) || !is_wanted(&found.entry.name) {
                continue;
            }
            self.note_entry(tree, &found.path)?;
            if found.entry.status.kind.is_symlink()
                && self.gate.flow_rules().is_some()
                && let Ok(target) = self.find(&real, LastLink::Target)
            {
                self.note_if_private(Access::Read, &target.real)?;
            }
            self.gate.tell_read(|| Read::Entry(real))?;
            let opened = unless_vanished(self.open_within(tree, &found)).map_err(failed)?;
            let Some(content) = opened.flatten() else { continue };
            if visit(OpenFile::new(path, content))?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Opens what a walk found, if it is a regular file or a link to one in the same tree.
    fn open_within(&self, tree: &Permit, found: &Visit) -> io::Result<Option<Content>> {
        let kind = found.entry.status.kind;
        if kind.is_file() {
            return found.open_file().map(Some);
        }
        if !kind.is_symlink() {
            return Ok(None);
        }
        let root = &tree.place().real;
        let Ok(target) = self.find(&root.join(&found.path), LastLink::Target) else {
            return Ok(None);
        };
        // Only this tree was judged, so a link that leaves it is skipped whatever else is granted.
        if !target.real.starts_with(root) || self.is_protected(Access::Read, &target.real) {
            return Ok(None);
        }
        if target.kind()? != Some(FileType::RegularFile) {
            return Ok(None);
        }
        target.open_file().map(Some)
    }
}

/// An entry that went away after its folder was listed is skipped, and is not an error.
fn unless_vanished<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}
