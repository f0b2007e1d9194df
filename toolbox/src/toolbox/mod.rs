//! The owner of a toolbox: it opens a folder with its [`Settings`], keeps its store open, and hands
//! out its two sides, [`Calls`] and [`Admin`].

mod admin;
mod calls;
mod desk;
#[cfg(feature = "serve")]
mod serving;
mod settings;
mod shared;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

pub use admin::Admin;
pub use calls::Calls;
pub use desk::{Desk, DeskError, OpenedPlan, PlanGroup};
pub use settings::Settings;
use shared::{Kept, Shared};
use synsema_compiler::{Diagnostic, Digest};

use crate::approval::PolicyCheck;
use crate::folder::{Folder, NewToolError, Snapshot, USUAL_FOLDER, write_new_tool};
use crate::model::{Error, Patience};

/// A folder of tools. Its clones, and the sides that they hand out, share one open store.
#[derive(Clone)]
pub struct Toolbox {
    folder: Folder,
    /// With none, they are read from the process at each use.
    settings: Option<Arc<Settings>>,
    kept: Arc<Kept>,
}

impl Toolbox {
    /// Where a project keeps its tools.
    pub const FOLDER: &str = USUAL_FOLDER;

    /// The toolbox that `folder` is. Its store is opened when it is first needed.
    pub fn open_with(folder: &Path, settings: Settings) -> io::Result<Self> {
        Ok(Self { settings: Some(Arc::new(settings)), ..Self::open(folder)? })
    }

    /// As [`Self::open_with`], with the settings that [`Settings::from_process`] gives at each use.
    pub fn open(folder: &Path) -> io::Result<Self> {
        Ok(Self::of_folder(Folder::open(folder)?, None))
    }

    /// A toolbox whose real path is known.
    pub(crate) fn at_root(root: &Path, settings: Option<Arc<Settings>>) -> Self {
        Self::of_folder(Folder::at_root(root), settings)
    }

    fn of_folder(folder: Folder, settings: Option<Arc<Settings>>) -> Self {
        Self { folder, settings, kept: Arc::default() }
    }

    /// The nearest [`Self::FOLDER`] at or above the absolute path `start`.
    pub fn nearest(start: &Path) -> Option<PathBuf> {
        Folder::nearest(start)
    }

    /// The nearest toolbox whose approval has the file at this real path, with this hash. Asking
    /// makes no store, and reads no file of a toolbox.
    pub fn that_approved_with<'a>(
        file: &'a Path,
        sha256: Digest,
        settings: &Settings,
    ) -> Result<Option<&'a Path>, Error> {
        let settings = Arc::new(settings.clone());
        // Any folder can be a toolbox, so each one above the file is tried.
        for root in file.ancestors().skip(1) {
            let toolbox = Self::at_root(root, Some(Arc::clone(&settings))).shared();
            let Some((approval, _)) = toolbox.approval()? else { continue };
            let path = file.strip_prefix(root).ok().and_then(Path::to_str);
            if path.and_then(|path| approval.files.get(path)) == Some(&sha256.into()) {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }

    /// Writes a small working tool with its tests, making `folder` if need be, and gives its path.
    pub fn new_tool(folder: &Path, name: &str) -> Result<PathBuf, NewToolError> {
        write_new_tool(folder, name)
    }

    /// The folder's real, absolute path.
    pub fn root(&self) -> &Path {
        self.folder.root()
    }

    /// Reads and hashes the covered files as they are now. Nothing is parsed.
    pub fn snapshot(&self) -> Snapshot {
        self.shared().snapshot()
    }

    /// What `synsema check` says of the policy.
    #[doc(hidden)]
    pub fn check_policy(&self, check: &PolicyCheck) -> Vec<Diagnostic> {
        check.run(&self.folder, &self.settings().variables)
    }

    /// The side for agents.
    pub fn calls(&self) -> Calls {
        Calls(self.shared())
    }

    /// The side for people.
    pub fn admin(&self) -> Admin {
        Admin(self.shared())
    }

    /// The settings that a use would have now.
    pub fn settings(&self) -> Arc<Settings> {
        match &self.settings {
            Some(settings) => Arc::clone(settings),
            None => Arc::new(Settings::from_process()),
        }
    }

    /// The same toolbox and store, with another program as its worker.
    pub(crate) fn with_worker(&self, worker: &Path) -> Self {
        let mut settings = Arc::unwrap_or_clone(self.settings());
        settings.worker = worker.to_owned();
        // The warm processes that it shares run the other program.
        settings.warm_workers = false;
        Self { settings: Some(Arc::new(settings)), ..self.clone() }
    }

    fn shared(&self) -> Shared {
        Shared {
            folder: self.folder.clone(),
            settings: self.settings(),
            kept: Arc::clone(&self.kept),
            server: None,
            patience: Patience::default(),
        }
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Toolbox").field(&self.folder).finish()
    }
}
