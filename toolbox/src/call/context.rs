//! All that a call, a commit or an undo works with.

use std::path::PathBuf;
use std::sync::Arc;

use crate::files::Journal;
use crate::folder::{Folder, Snapshot};
use crate::model::{Actor, Environment};
use crate::store::Store;
use crate::worker::Launcher;

/// The parts of an open toolbox. Nothing below reaches for a store or a variable of its own.
pub(crate) struct Context<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) journal: Journal,
    /// The real path of the folder that holds the store, which no tool may touch.
    pub(crate) state_folder: PathBuf,
    pub(crate) variables: &'a Environment,
    /// The user that this process runs as.
    pub(crate) user: Actor,
    pub(crate) launcher: Box<dyn Launcher>,
    pub(crate) no_kernel_wall: bool,
}

impl Context<'_> {
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.folder.snapshot(self.variables)
    }
}
