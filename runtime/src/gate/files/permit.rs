//! Judging a path.
//!
//! Invariant: only this module makes a [`Permit`], and only for a path that is covered twice: as
//! written, before the disk is looked at, and again where it really leads.

use std::io;
use std::path::Path;

use rustix::fs::FileType;
use synsema_bytecode::capability::{Capability, NormalPath, Use};

use super::access::{Access, Files};
use super::change::{self, Change};
use super::disk::Status;
use super::locks::COMPANIONS;
use super::open::OpenFile;
use super::place::{LastLink, Place};
use super::refusals::{MAX_PATH_DEPTH, is_system_path, malformed};
use super::{fault, staging};
use crate::error::{Error, Result};
use crate::gate::{Gate, Read};

/// A place that the program may use.
pub(super) struct Permit<'a> {
    gate: &'a Gate,
    written: NormalPath,
    place: Place<'a>,
}

impl<'a> Files<'a> {
    /// Judges a path that the program gave, and records the verdict.
    pub(super) fn permit(
        &self,
        access: Access,
        path: &str,
        last_link: LastLink,
    ) -> Result<Permit<'a>> {
        if let Some(fault) = malformed(path, self.gate.mode.is_supervised()) {
            fail!("{}: {fault}", self.builtin);
        }

        // The text is judged before the disk is looked at, so a denial tells nothing of what exists.
        let written = NormalPath::new(path, self.gate.anchors());
        if written.segments().count() > MAX_PATH_DEPTH {
            fail!("{}: the path is more than {MAX_PATH_DEPTH} names deep", self.builtin);
        }
        let wanted = self.use_of(access, &written);
        self.gate.check(self.builtin, &wanted)?;

        let absolute = self.gate.host().working_directory.join(written.as_str());
        let normalised = as_judged(&absolute);
        let normalised = Path::new(normalised.as_str());
        if is_system_path(normalised) {
            return Err(fault::error("Refused, since no grant opens /proc, /sys or /dev", path));
        }
        // A link may give a protected name to a file that is kept elsewhere.
        if self.is_protected(access, normalised) {
            return Err(self.gate.deny_protected(self.builtin, &wanted));
        }

        // Then where it really leads. Every failure to follow it gets the same denial, since its
        // cause could tell what lies outside the grant.
        let Ok(place) = self.find(&absolute, last_link) else {
            return Err(self.gate.deny_link(self.builtin, &wanted));
        };
        let destination = self.use_of(access, &as_judged(&place.real));
        self.judge_destination(access, &wanted, &destination, &place.real)?;

        // A preview's supervisor must learn what the run depends on before the program looks.
        match access {
            Access::ReadDatabase | Access::WriteDatabase | Access::QueryDatabase => {
                self.gate.tell_read(|| Read::Database(absolute))?;
            }
            // A write depends on what is there too: it may follow a link, or find nothing to do.
            Access::Read | Access::Write => self.gate.tell_read(|| Read::Entry(absolute))?,
        }
        Ok(Permit { gate: self.gate, written, place })
    }

    /// Takes up a place that was judged earlier, unless its path has come to lead elsewhere.
    pub(super) fn revisit(&self, written: &NormalPath, real: &Path) -> io::Result<Permit<'a>> {
        let place = self.find(real, LastLink::Target)?;
        if place.real != real {
            return Err(io::Error::other("a link has taken its place"));
        }
        Ok(Permit { gate: self.gate, written: written.clone(), place })
    }

    /// Judges the same place for a second kind of access.
    pub(super) fn judge_also(&self, access: Access, permit: &Permit) -> Result<()> {
        self.judge(access, &permit.written, &permit.place.real)
    }

    /// Judges a write to the folder this many levels above a place.
    pub(super) fn judge_above(&self, permit: &Permit, levels: usize) -> Result<()> {
        let real = permit.place.real.ancestors().nth(levels).unwrap_or(Path::new("/"));
        let written = permit.written.join(&"../".repeat(levels));
        self.judge(Access::Write, &written, real)
    }

    /// Judges a write to something that a walk found below a folder.
    pub(super) fn judge_below(&self, folder: &Permit, below: &Path) -> Result<()> {
        self.judge(Access::Write, &folder.path_below(below), &folder.place.real.join(below))
    }

    /// Judges a read of a folder and all below it.
    pub(super) fn judge_tree(&self, folder: &Permit) -> Result<()> {
        let tree = |path| Use::tree(Capability::FileRead, path, self.gate.anchors());
        let wanted = tree(&folder.written);
        self.gate.check(self.builtin, &wanted)?;
        let real = &folder.place.real;
        let destination = as_judged(real);
        self.judge_destination(Access::Read, &wanted, &tree(&destination), real)
    }

    /// Whether the program may so use a real path. Nothing is recorded.
    pub(super) fn may(&self, access: Access, real: &Path) -> bool {
        let destination = self.use_of(access, &as_judged(real));
        self.covers(&destination, real) && !self.is_protected(access, real)
    }

    /// Whether a path may be written, and leads nowhere but where it says.
    pub(in crate::gate) fn may_write_exactly(&self, path: &Path) -> bool {
        let Ok(place) = self.find(path, LastLink::Itself) else { return false };
        place.real == path && self.may(Access::Write, path)
    }

    pub(crate) fn working_directory(&self) -> Result<String> {
        let wanted = self.use_of(Access::Read, &NormalPath::real("."));
        self.gate.permit(self.builtin, &wanted)?;
        Ok(as_judged(&self.gate.host().working_directory).to_string())
    }

    /// Judges a path that has already been followed: as written, and where it leads.
    pub(super) fn judge(&self, access: Access, written: &NormalPath, real: &Path) -> Result<()> {
        let wanted = self.use_of(access, written);
        self.gate.check(self.builtin, &wanted)?;
        let destination = self.use_of(access, &as_judged(real));
        self.judge_destination(access, &wanted, &destination, real)
    }

    /// Judges where a use that is covered as written leads, and records the one verdict on both.
    fn judge_destination(
        &self,
        access: Access,
        wanted: &Use,
        destination: &Use,
        real: &Path,
    ) -> Result<()> {
        // Each verdict names the use as it was written, so that none tells where a link leads.
        if !self.covers(destination, real) {
            return Err(self.gate.deny_link(self.builtin, wanted));
        }
        if self.is_protected(access, real) {
            return Err(self.gate.deny_protected(self.builtin, wanted));
        }
        self.gate.permit(self.builtin, wanted)?;
        if access.reads() {
            self.note_if_private(access, real)?;
        }
        Ok(())
    }

    /// Tells the supervisor of a real path that is about to be read, if it is private.
    pub(super) fn note_if_private(&self, access: Access, real: &Path) -> Result<()> {
        if self.gate.flow_rules().is_none() {
            return Ok(());
        }
        let real = real.to_string_lossy();
        // A database's journal and log hold its rows too.
        let databases = COMPANIONS.iter().filter_map(|ending| real.strip_suffix(ending));
        for path in databases.chain([&*real]) {
            self.gate.note_if_private(&self.use_of(access, &NormalPath::real(path)))?;
        }
        Ok(())
    }

    /// Where an absolute path leads. Nothing is judged.
    pub(in crate::gate) fn destination(&self, path: &NormalPath) -> Option<NormalPath> {
        let place = self.find(Path::new(path.as_str()), LastLink::Target).ok()?;
        Some(as_judged(&place.real))
    }

    /// Whether every layer covers a real path.
    fn covers(&self, destination: &Use, real: &Path) -> bool {
        if is_system_path(real) {
            return false;
        }
        self.gate.allows_destination(destination, |prefix| self.resolve_scope(prefix, real))
    }

    /// Where the fixed prefix of a scope leads, for the purpose of covering `real`.
    fn resolve_scope(&self, prefix: &NormalPath, real: &Path) -> Option<NormalPath> {
        let prefix = Path::new(prefix.as_str());
        // A scope that names a link covers the link itself as well as its target.
        if self.find(prefix, LastLink::Itself).is_ok_and(|itself| itself.real == real) {
            return Some(as_judged(real));
        }
        let target = self.find(prefix, LastLink::Target).ok()?;
        Some(as_judged(&target.real))
    }

    fn use_of(&self, access: Access, path: &NormalPath) -> Use {
        Use::path(access.capability(), path, self.gate.anchors())
    }
}

/// A path that the system gave, as scopes see it.
fn as_judged(path: &Path) -> NormalPath {
    NormalPath::real(&path.to_string_lossy())
}

impl<'a> Permit<'a> {
    /// Makes a change, or stages it. Every write of every builtin passes here.
    pub(super) fn apply(self, change: Change) -> Result<()> {
        let action = change.action();
        let failed = |cause| self.cannot(action, &cause);
        if !self.gate.mode.is_supervised() {
            return change::apply(&self.place, change).map_err(failed);
        }
        staging::apply(&self.place, change).map_err(failed)?;
        self.gate.flush_if_irreversible()
    }

    /// Opens the file that is there, for reading.
    pub(super) fn open_file(&self) -> Result<OpenFile> {
        match self.place.open_file() {
            Ok(content) => Ok(OpenFile::new(self.path().to_owned(), content)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(self.error("File not found"))
            }
            Err(cause) => Err(self.cannot("read file", &cause)),
        }
    }

    /// The path as the program wrote it, normalised.
    pub(super) fn path(&self) -> &str {
        self.written.as_str()
    }

    pub(super) fn written(&self) -> &NormalPath {
        &self.written
    }

    pub(super) fn path_below(&self, below: &Path) -> NormalPath {
        self.written.join(&below.to_string_lossy())
    }

    pub(super) fn place(&self) -> &Place<'a> {
        &self.place
    }

    /// What is there, if anything.
    pub(super) fn status(&self) -> Result<Option<Status>> {
        self.place.status().map_err(|cause| self.cannot("examine", &cause))
    }

    pub(super) fn kind(&self) -> Result<Option<FileType>> {
        Ok(self.status()?.map(|status| status.kind))
    }

    pub(super) fn error(&self, what: &str) -> Error {
        fault::error(what, self.path())
    }

    pub(super) fn cannot(&self, action: &str, cause: &io::Error) -> Error {
        fault::cannot(action, self.path(), cause)
    }
}
