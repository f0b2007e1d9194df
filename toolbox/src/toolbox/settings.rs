//! All that a toolbox takes from its host.
//!
//! Invariant: this is the only place in the crate that reads the process's environment or the time
//! of day.
#![expect(clippy::disallowed_methods, reason = "it reads the environment, once")]

use std::borrow::Cow;
use std::env;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use crate::approval::Trust;
use crate::files::{read_secrets, store_files};
use crate::model::{Actor, Clock, Environment, Error, Result, STORE_VARIABLE};
use crate::store::{StoreAddress, StorePlace};
use crate::worker::this_executable;

/// The host's say in a toolbox. Nothing in the toolbox's folder can change it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The folder that holds the store. With none, only what needs no store works.
    pub state_folder: Option<PathBuf>,
    /// The store, if it is not the usual file in the state folder.
    pub store: Option<StoreAddress>,
    /// A folder whose files are further variables, which are read again for each use.
    pub secrets_folder: Option<PathBuf>,
    /// The variables from which tools are given those that they declare.
    pub variables: Environment,
    /// The user's home folder, in which Lampson is usually installed.
    pub home: PathBuf,
    /// The user that this process runs as, who is the caller where there is no policy.
    pub user: Actor,
    /// What tells the time of day.
    pub clock: Clock,
    /// A program that answers [`WORKER_COMMAND`](crate::worker::WORKER_COMMAND), such as `synsema`.
    pub worker: PathBuf,
    /// Whether, on Linux, workers are forked from a warm process. That pays from the second call on. The
    /// worker's program must then call [`serve_call`](crate::worker::serve_call) before it starts a thread.
    pub warm_workers: bool,
    /// Whether workers run without the kernel's wall. The audit log then says so of each call.
    pub no_kernel_wall: bool,
    /// An OpenSSH `allowed_signers` file. With one, only a signature approves.
    pub signers: Option<PathBuf>,
    /// The name that the toolbox is signed under.
    pub toolbox_name: Option<String>,
    /// How many different people must have signed. With 0 nothing is approved.
    pub quorum: usize,
}

impl Settings {
    /// The settings that this process's environment gives now. The worker is this very program,
    /// even after an upgrade has replaced its file.
    pub fn from_process() -> Self {
        let variables: Environment = env::vars_os().collect();
        let setting = |name| variables.get(name).filter(|value| !value.is_empty());
        Self {
            state_folder: setting("SYNSEMA_STATE_DIR")
                .map(PathBuf::from)
                .or_else(usual_state_folder),
            store: setting(STORE_VARIABLE).map(StoreAddress::from),
            secrets_folder: setting("SYNSEMA_SECRETS_DIR").map(PathBuf::from),
            signers: setting("SYNSEMA_SIGNERS").map(PathBuf::from),
            toolbox_name: setting("SYNSEMA_TOOLBOX")
                .map(|name| name.to_string_lossy().into_owned()),
            // A misspelt number must not stand for the default, which asks for the least.
            quorum: setting("SYNSEMA_QUORUM")
                .map_or(1, |count| count.to_string_lossy().trim().parse().unwrap_or(0)),
            variables,
            home: env::home_dir().unwrap_or_default(),
            user: Actor::SystemUser(rustix::process::getuid().as_raw()),
            clock: Clock::new(SystemTime::now),
            worker: this_executable(),
            warm_workers: false,
            no_kernel_wall: false,
        }
    }

    pub(super) fn trust(&self) -> Option<Trust<'_>> {
        let signers = self.signers.as_deref()?;
        Some(Trust {
            signers,
            toolbox: self.toolbox_name.as_deref(),
            quorum: self.quorum,
            clock: &self.clock,
        })
    }

    /// The variables, with those in the secrets folder as they are now.
    pub(super) fn current_variables(&self) -> Result<Cow<'_, Environment>> {
        let mut variables = Cow::Borrowed(&self.variables);
        if let Some(folder) = &self.secrets_folder {
            read_secrets(folder, variables.to_mut())?;
        }
        Ok(variables)
    }

    /// The store that the secrets folder names, as it may since a URL holds a password. `variables` are the
    /// current ones. With `is_required`, it fails unless there is one.
    pub(super) fn store_among_secrets(
        &self,
        variables: &Environment,
        is_required: bool,
    ) -> Result<Option<StoreAddress>> {
        let (None, Some(folder)) = (&self.store, &self.secrets_folder) else { return Ok(None) };
        let written = variables.get(STORE_VARIABLE);
        if let Some(written) = written.filter(|written| !written.is_empty()) {
            return Ok(Some(written.into()));
        }
        // A file is empty for a moment while it is rewritten, and another store knows of no revocation.
        let is_empty_file = written != self.variables.get(STORE_VARIABLE);
        if is_required || is_empty_file {
            return Err(Error::StoreNotNamed(folder.clone()));
        }
        Ok(None)
    }

    pub(super) fn store_place(
        &self,
        toolbox: &Path,
        among_secrets: Option<&StoreAddress>,
    ) -> Result<StorePlace> {
        match self.store.as_ref().or(among_secrets) {
            Some(address) => StorePlace::named(address, toolbox, self.toolbox_name.as_deref()),
            None => Ok(StorePlace::usual(&self.absolute_state_folder()?, toolbox)),
        }
    }

    /// The real paths that no tool may touch: this store, the usual ones of all toolboxes, and the secrets.
    pub(super) fn private_paths(&self, store_file: Option<&Path>) -> Vec<PathBuf> {
        let folders = self.state_folder.iter().chain(&self.secrets_folder);
        let real = |folder: &PathBuf| folder.canonicalize().or_else(|_| path::absolute(folder));
        let mut paths: Vec<_> = folders.flat_map(real).collect();
        if let Some(file) = store_file
            && !paths.iter().any(|folder| file.starts_with(folder))
        {
            paths.extend(store_files(file));
        }
        paths
    }

    /// The state folder's absolute path. The folder need not exist yet.
    fn absolute_state_folder(&self) -> Result<PathBuf> {
        let folder = self.state_folder.as_ref().ok_or(Error::NoStateFolder)?;
        // A folder that really has this name may hold an approval, so it is still used.
        if folder.as_os_str().as_encoded_bytes().starts_with(b"~") && !folder.exists() {
            return Err(Error::UnexpandedTilde(folder.clone()));
        }
        path::absolute(folder).map_err(Error::cannot("find", folder))
    }
}

fn usual_state_folder() -> Option<PathBuf> {
    let user_folders = etcetera::choose_base_strategy().ok()?;
    Some(user_folders.state_dir()?.join("synsema"))
}
