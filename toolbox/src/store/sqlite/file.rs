//! Where a store's file is, and whether an open one is still there.

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::{Sqlite, schema};
use crate::model::{Clock, Error, HexDigest, Result};

/// The absolute path of a store, which need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::store) struct StoreFile(pub(in crate::store) PathBuf);

impl StoreFile {
    /// The file that a toolbox has when none is named. `toolbox` is a real path.
    pub(in crate::store) fn usual(state_folder: &Path, toolbox: &Path) -> Self {
        let name = HexDigest::of(toolbox.as_os_str().as_bytes());
        Self(state_folder.join(format!("{name}.sqlite")))
    }

    pub(in crate::store) fn exists(&self) -> Result<bool> {
        self.0.try_exists().map_err(Error::cannot("use the store", &self.0))
    }

    /// Opens the store, or makes an empty one.
    pub(in crate::store) fn open(&self, toolbox: &Path, clock: &Clock) -> Result<Sqlite> {
        let path = self.real_path(toolbox)?;
        Sqlite::open(path.clone(), clock.clone()).map_err(|fault| fault.at(&path))
    }

    /// Whether opening this would give that store. A person may have moved the file away to withdraw its
    /// approval, or a later toolchain may have upgraded it.
    pub(in crate::store) fn still_holds(&self, open: &Sqlite) -> bool {
        open.inode.is_some() && inode(&self.0) == open.inode && schema::is_current(open)
    }

    /// Makes the file's folder if need be.
    fn real_path(&self, toolbox: &Path) -> Result<PathBuf> {
        let folder = self.0.parent().unwrap_or(&self.0);
        let unusable = Error::cannot("use the state folder", folder);
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(&unusable)?;
        let named =
            folder.canonicalize().map_err(&unusable)?.join(self.0.file_name().unwrap_or_default());
        // Every process must lock the same files beside it, by whichever link it names the store.
        let real = named.canonicalize().unwrap_or(named);
        if real.starts_with(toolbox) {
            return Err(Error::StateInsideToolbox(real.parent().unwrap_or(&real).to_owned()));
        }
        Ok(real)
    }
}

/// The file is not opened for this, since closing it again would drop SQLite's locks on it.
pub(super) fn inode(path: &Path) -> Option<(u64, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.dev(), metadata.ino()))
}
