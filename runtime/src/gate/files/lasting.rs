//! The folders that hold all that a scope can come to cover.
//!
//! The kernel ties a rule to a folder, not to its name. One that is deleted and made again is
//! another folder, so a rule must sit above all that the program could replace.

use std::path::{Path, PathBuf};

use synsema_bytecode::capability::Capability;

use super::Files;
use super::permit::Access;
use super::place::LastLink;

impl Files<'_> {
    /// Folders that exist, and below which lies whatever the absolute path `fixed` leads to, now
    /// and after any change that the program may make.
    pub(crate) fn lasting_folders(&self, fixed: &Path, deletes_folders: bool) -> Vec<PathBuf> {
        let real = |path: &Path, last_link| Some(self.find(path, last_link).ok()?.real);
        let target = real(fixed, LastLink::Target);
        let nearest = target.iter().flat_map(|it| it.ancestors()).find(|it| it.is_dir());
        let may_write = self.gate.is_granted(Capability::FileWrite);
        let above_replaceable = (fixed.ancestors())
            .chain(nearest.into_iter().flat_map(Path::ancestors))
            .take_while(|_| may_write)
            .filter(|step| step.is_symlink() || (deletes_folders && step.is_dir()))
            .filter_map(|step| real(step, LastLink::Itself))
            .filter(|step| self.may(Access::Write, step))
            .filter_map(|step| step.parent().map(Path::to_owned));
        above_replaceable.chain(nearest.map(Path::to_owned)).collect()
    }
}
