//! The folders that hold all that a scope can come to cover.
//!
//! The kernel ties a rule to a folder, not to its name. One that is deleted and made again is
//! another folder, so a rule must sit above all that the program could replace.

use std::path::{Path, PathBuf};

use synsema_bytecode::capability::Capability;

use super::access::{Access, Files};
use super::place::LastLink;

impl Files<'_> {
    /// Folders that exist, and below which lies whatever the absolute path `fixed` leads to, now
    /// and after any change that the program may make.
    pub(crate) fn lasting_folders(&self, fixed: &Path, deletes_folders: bool) -> Vec<PathBuf> {
        let target = self.real_path(fixed, LastLink::Target);
        // What the scope names need not exist yet, and a rule needs a folder that does.
        let nearest = target.as_deref().and_then(nearest_existing_folder);
        let mut folders = Vec::new();
        if self.gate.is_granted(Capability::FileWrite) {
            let real_ancestors = nearest.into_iter().flat_map(Path::ancestors);
            for ancestor in fixed.ancestors().chain(real_ancestors) {
                folders.extend(self.parent_if_replaceable(ancestor, deletes_folders));
            }
        }
        folders.extend(nearest.map(Path::to_owned));
        folders
    }

    /// The folder that holds a link or folder which the program could remove and make again.
    fn parent_if_replaceable(&self, path: &Path, deletes_folders: bool) -> Option<PathBuf> {
        let is_removable = path.is_symlink() || (deletes_folders && path.is_dir());
        if !is_removable {
            return None;
        }
        let real = self.real_path(path, LastLink::Itself)?;
        if !self.may(Access::Write, &real) {
            return None;
        }
        real.parent().map(Path::to_owned)
    }

    fn real_path(&self, path: &Path, last_link: LastLink) -> Option<PathBuf> {
        let place = self.find(path, last_link).ok()?;
        Some(place.real)
    }
}

fn nearest_existing_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|ancestor| ancestor.is_dir())
}
