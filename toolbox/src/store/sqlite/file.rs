//! Where a toolbox's store is, and whether an open one is still there.

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Connections, SqliteStore, schema};
use crate::model::{Clock, Error, HexDigest, Patience, Result};
use crate::store::Store;

/// The place of one toolbox's store, which need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct StoreFile {
    state_folder: PathBuf,
    toolbox: PathBuf,
}

impl StoreFile {
    /// `toolbox` is a real path.
    pub(crate) fn new(state_folder: &Path, toolbox: &Path) -> Self {
        Self { state_folder: state_folder.to_owned(), toolbox: toolbox.to_owned() }
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.state_folder.join(self.name())
    }

    fn name(&self) -> String {
        format!("{}.sqlite", HexDigest::of(self.toolbox.as_os_str().as_bytes()))
    }

    pub(crate) fn exists(&self) -> Result<bool> {
        let path = self.path();
        path.try_exists().map_err(Error::cannot("use the store", &path))
    }

    /// Opens the store, or makes an empty one.
    pub(crate) fn open(&self, clock: &Clock) -> Result<OpenStore> {
        let path = self.make_state_folder()?.join(self.name());
        let connections = Arc::new(Connections::open(path)?);
        let inode = inode(&connections.path);
        Ok(OpenStore { place: self.clone(), inode, connections, clock: clock.clone() })
    }

    /// Gives the folder's real path.
    fn make_state_folder(&self) -> Result<PathBuf> {
        let unusable = Error::cannot("use the state folder", &self.state_folder);
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.state_folder)
            .map_err(&unusable)?;
        let real = self.state_folder.canonicalize().map_err(&unusable)?;
        if real.starts_with(&self.toolbox) {
            return Err(Error::StateInsideToolbox(real));
        }
        Ok(real)
    }
}

/// A store that is open. Clones share its connections.
#[derive(Clone)]
pub(crate) struct OpenStore {
    place: StoreFile,
    inode: Option<(u64, u64)>,
    connections: Arc<Connections>,
    clock: Clock,
}

impl OpenStore {
    /// The store, for one who waits for it within this limit.
    pub(crate) fn store(&self, patience: &Patience) -> Arc<dyn Store> {
        let connections = Arc::clone(&self.connections);
        Arc::new(SqliteStore { connections, clock: self.clock.clone(), patience: patience.clone() })
    }

    #[cfg(test)]
    pub(crate) fn shares_connections_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.connections, &other.connections)
    }

    /// The real path of its file.
    pub(crate) fn path(&self) -> &Path {
        &self.connections.path
    }

    /// Whether opening this place would give the same store. A person may have moved the file away
    /// to withdraw its approval, or a later toolchain may have upgraded it.
    pub(crate) fn is_still_at(&self, place: &StoreFile) -> bool {
        self.place == *place
            && self.inode.is_some_and(|open| inode(&place.path()) == Some(open))
            && self.connections.read(schema::is_current).unwrap_or(false)
    }
}

/// The file is not opened for this, since closing it again would drop SQLite's locks on it.
fn inode(path: &Path) -> Option<(u64, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.dev(), metadata.ino()))
}
