//! Judging a path.
//!
//! Invariant: only this module makes a [`Permit`], and only for a path that is covered twice: as
//! written, before the disk is looked at, and again where it really leads.

use std::io;
use std::path::Path;

use rustix::fs::FileType;
use synsema_bytecode::capability::{Capability, NormalPath, Use};

use super::change::{self, Change};
use super::disk::Status;
use super::place::{LastLink, Place};
use super::refusals::{is_system_path, malformed};
use super::{Files, fault};
use crate::error::{Error, Result};
use crate::gate::{Gate, Read};

#[derive(Clone, Copy)]
pub(super) enum Access {
    Read,
    Write,
    ReadDatabase,
    WriteDatabase,
}

impl Access {
    pub(super) fn capability(self) -> Capability {
        match self {
            Self::Read => Capability::FileRead,
            Self::Write => Capability::FileWrite,
            Self::ReadDatabase | Self::WriteDatabase => Capability::Db,
        }
    }

    pub(super) fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::WriteDatabase)
    }
}

/// A place that the program may use.
pub(super) struct Permit<'a> {
    gate: &'a Gate,
    written: NormalPath,
    place: Place<'a>,
}

impl<'a> Files<'a> {
    pub(super) fn permit(
        &self,
        access: Access,
        path: &str,
        last_link: LastLink,
    ) -> Result<Permit<'a>> {
        if let Some(fault) = malformed(path, self.gate.mode.is_supervised()) {
            fail!("{}: {fault}", self.builtin);
        }
        let written = NormalPath::new(path, self.gate.anchors());
        let wanted = self.use_of(access, &written);
        self.gate.check(self.builtin, &wanted)?;

        let absolute = self.gate.host().working_directory.join(written.as_str());
        if is_system_path(Path::new(as_judged(&absolute).as_str())) {
            return Err(fault::error("Refused, since no grant opens /proc, /sys or /dev", path));
        }
        // A link may give a protected name to a file that is kept elsewhere.
        if self.is_protected(access, Path::new(as_judged(&absolute).as_str())) {
            return Err(self.gate.deny_protected(self.builtin, &wanted));
        }
        let Ok(place) = self.find(&absolute, last_link) else {
            return Err(self.gate.deny_link(self.builtin, &wanted));
        };
        self.conclude(access, &wanted, &self.use_of(access, &as_judged(&place.real)), &place.real)?;
        match access {
            Access::ReadDatabase | Access::WriteDatabase => {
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
        self.judge(Access::Write, &permit.written.join(&"../".repeat(levels)), real)
    }

    /// Judges a write to something that a walk found below a folder.
    pub(super) fn judge_below(&self, folder: &Permit, below: &Path) -> Result<()> {
        self.judge(Access::Write, &folder.path_below(below), &folder.place.real.join(below))
    }

    /// Judges a read of a folder and all below it.
    pub(super) fn judge_tree(&self, folder: &Permit) -> Result<()> {
        let tree = |path| Use::tree(Capability::FileRead, path, self.gate.anchors());
        let (wanted, real) = (tree(&folder.written), &folder.place.real);
        self.gate.check(self.builtin, &wanted)?;
        self.conclude(Access::Read, &wanted, &tree(&as_judged(real)), real)
    }

    /// Whether the program may so use a real path. Nothing is recorded.
    pub(super) fn may(&self, access: Access, real: &Path) -> bool {
        self.covers(&self.use_of(access, &as_judged(real)), real)
            && !self.is_protected(access, real)
    }

    pub(crate) fn working_directory(&self) -> Result<String> {
        self.gate.permit(self.builtin, &self.use_of(Access::Read, &NormalPath::real(".")))?;
        Ok(as_judged(&self.gate.host().working_directory).to_string())
    }

    pub(super) fn judge(&self, access: Access, written: &NormalPath, real: &Path) -> Result<()> {
        let wanted = self.use_of(access, written);
        self.gate.check(self.builtin, &wanted)?;
        self.conclude(access, &wanted, &self.use_of(access, &as_judged(real)), real)
    }

    /// Judges where a use that is covered as written leads, and records the one verdict on both.
    fn conclude(&self, access: Access, wanted: &Use, destination: &Use, real: &Path) -> Result<()> {
        if !self.covers(destination, real) {
            Err(self.gate.deny_link(self.builtin, wanted))
        } else if self.is_protected(access, real) {
            Err(self.gate.deny_protected(self.builtin, wanted))
        } else {
            self.gate.permit(self.builtin, wanted)
        }
    }

    fn covers(&self, destination: &Use, real: &Path) -> bool {
        let resolve = |prefix: &NormalPath| {
            let find = |last_link| self.find(Path::new(prefix.as_str()), last_link).ok();
            // A scope that names a link covers the link itself as well as its target.
            let itself = find(LastLink::Itself).filter(|place| place.real == real);
            Some(as_judged(&itself.or_else(|| find(LastLink::Target))?.real))
        };
        !is_system_path(real) && self.gate.allows_destination(destination, resolve)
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
        if self.gate.mode.is_supervised() {
            self.gate.stage.hold(&self.place, change).map_err(failed)?;
            self.gate.settle_write()
        } else {
            change::apply(&self.place, change).map_err(failed)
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
