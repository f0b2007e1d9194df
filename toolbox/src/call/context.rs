//! All that a call, a commit or an undo works with.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use super::PreparedCache;
use crate::approval::{Approvals, Trust};
use crate::files::{Claim, Journal, Queue, Ticket};
use crate::folder::{Folder, Snapshot};
use crate::model::{Actor, Approval, Barred, Environment, Patience, Result, Slots};
use crate::store::Store;
use crate::worker::Launcher;

/// The parts of an open toolbox. Nothing below reaches for a store or a variable of its own.
pub(crate) struct Context<'a> {
    pub(crate) folder: &'a Folder,
    pub(crate) store: Arc<dyn Store>,
    /// Present if only a signature approves.
    pub(crate) trust: Option<Trust<'a>>,
    pub(crate) journal: Journal,
    pub(crate) queue: Queue,
    /// The store, the journal and the queue all wait within this.
    pub(crate) patience: Patience,
    pub(crate) server: Option<&'a ServerTerms>,
    pub(crate) prepared: &'a PreparedCache,
    /// Whether other machines use the store too.
    pub(crate) has_shared_store: bool,
    /// The real paths of the store and of the host's secrets, which no tool may touch.
    pub(crate) private_paths: Vec<PathBuf>,
    /// As they are for this operation.
    pub(crate) variables: Cow<'a, Environment>,
    /// The user that this process runs as.
    pub(crate) user: Actor,
    pub(crate) launcher: Box<dyn Launcher + 'a>,
    pub(crate) no_kernel_wall: bool,
}

/// What a server adds to the terms of its calls.
pub(crate) struct ServerTerms {
    /// The places for calls that are running.
    pub(crate) slots: Slots,
    /// Whether a toolbox with no policy has no callers, instead of one who may do anything.
    pub(crate) requires_policy: bool,
    /// The real paths of further files that say whom the host trusts. No tool may write them.
    pub(crate) trusted_files: Vec<PathBuf>,
    /// The variables that hold the server's own secrets.
    pub(crate) withheld_variables: Vec<String>,
    /// Where a person decides plans, with no final slash.
    pub(crate) console_url: Option<String>,
}

impl Context<'_> {
    /// The files that say whom the host trusts.
    pub(super) fn trusted_files(&self) -> Vec<PathBuf> {
        let mut files = self.server.map(|server| server.trusted_files.clone()).unwrap_or_default();
        files.extend(self.trust.as_ref().and_then(Trust::real_signers_path));
        files
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.folder.snapshot(&self.variables)
    }

    pub(crate) fn approvals(&self) -> Approvals<'_> {
        Approvals { store: Some(&*self.store), location: self.store.location(), trust: self.trust }
    }

    /// The approval in force, if it is of exactly these files.
    pub(crate) fn require_approval(
        &self,
        snapshot: &mut Snapshot,
    ) -> Result<Arc<Approval>, Barred> {
        self.approvals().require(snapshot, &self.user)
    }

    /// Waits for a turn with these claims, and finishes the writes that a killed holder of them left.
    pub(crate) fn take_turn(&self, claims: &[Claim]) -> Result<Ticket> {
        let ticket = self.queue.join(claims)?;
        self.journal.recover()?;
        Ok(ticket)
    }
}
