//! What the two sides of an open toolbox share: its folder, its settings and its store.
//!
//! Invariant: the store is opened when it is first needed, and again only if its file is replaced.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use super::Settings;
use crate::approval::Approvals;
use crate::call::{Context, PreparedCache, ServerTerms};
use crate::files::{Journal, Queue};
use crate::folder::{Folder, Snapshot};
use crate::model::{Approval, Environment, Patience, Result, SignedApproval, lock};
use crate::store::{Locks, OpenStore, Store, StorePlace};
use crate::worker::{ProcessLauncher, WarmProcesses};

/// What a toolbox and its clones keep from one use to the next. None of it stands for an approval.
#[derive(Default)]
pub(super) struct Kept {
    store: Mutex<Option<OpenStore>>,
    /// Once the secrets folder has named the store, the usual one is never used instead.
    has_store_among_secrets: AtomicBool,
    prepared: PreparedCache,
    warm: WarmProcesses,
}

#[derive(Clone)]
pub(super) struct Shared {
    pub(super) folder: Folder,
    pub(super) settings: Arc<Settings>,
    pub(super) kept: Arc<Kept>,
    pub(super) server: Option<Arc<ServerTerms>>,
    /// In a server, the limit on one call's waiting.
    pub(super) patience: Patience,
}

impl Shared {
    pub(super) fn snapshot(&self) -> Snapshot {
        self.folder.snapshot(&self.settings.variables)
    }

    /// The parts for one operation. An empty store is made if there is none, and the writes that a
    /// killed call began are finished first.
    pub(super) fn context(&self) -> Result<Context<'_>> {
        let context = self.unrecovered_context()?;
        context.journal.recover_if_idle()?;
        Ok(context)
    }

    /// As [`Self::context`], for what touches no tool's files. Unfinished writes are finished if that can be
    /// done: a full data disk must not keep a person from revoking, or from reading the log.
    pub(super) fn lenient_context(&self) -> Result<Context<'_>> {
        let context = self.unrecovered_context()?;
        _ = context.journal.recover_if_idle();
        Ok(context)
    }

    /// As [`Self::lenient_context`], for a reader: where there is no store, none is made.
    pub(super) fn existing_context(&self) -> Result<Option<Context<'_>>> {
        if !self.store_place()?.exists()? {
            return Ok(None);
        }
        self.lenient_context().map(Some)
    }

    fn unrecovered_context(&self) -> Result<Context<'_>> {
        let variables = self.settings.current_variables()?;
        let open = self.open_store(&self.store_place_by(&variables)?)?;
        let store = open.store(&self.patience);
        let locks = open.locks();
        let store_file = match locks {
            Locks::Beside(file) => Some(file),
            Locks::Shared(_) => None,
        };
        let Settings { user, worker, warm_workers, .. } = &*self.settings;
        let warm = if *warm_workers { Some(&self.kept.warm) } else { None };
        Ok(Context {
            folder: &self.folder,
            journal: Journal::new(Arc::clone(&store), &locks, &self.folder, self.patience.clone()),
            store,
            trust: self.settings.trust(),
            queue: Queue::new(&locks, self.patience.clone()),
            patience: self.patience.clone(),
            server: self.server.as_deref(),
            prepared: &self.kept.prepared,
            has_shared_store: store_file.is_none(),
            private_paths: self.settings.private_paths(store_file),
            variables,
            user: user.clone(),
            launcher: Box::new(ProcessLauncher {
                program: worker,
                variables: &self.settings.variables,
                warm,
            }),
            no_kernel_wall: self.settings.no_kernel_wall,
        })
    }

    /// The store alone. An empty one is made if there is none.
    #[cfg(feature = "serve")]
    pub(super) fn store(&self) -> Result<Arc<dyn Store>> {
        Ok(self.open_store(&self.store_place()?)?.store(&self.patience))
    }

    /// The store, if there is one. This makes none and finishes no write, so an editor may ask.
    pub(super) fn store_as_it_is(&self) -> Result<Option<Arc<dyn Store>>> {
        let place = self.store_place()?;
        if !place.exists()? {
            return Ok(None);
        }
        Ok(Some(self.open_store(&place)?.store(&self.patience)))
    }

    /// The last approval that still stands, and its signers. No covered file is read.
    pub(super) fn approval(&self) -> Result<Option<(Approval, Option<SignedApproval>)>> {
        let store = self.store_as_it_is()?;
        let standing = self
            .with_approvals(store.as_deref(), |approvals| approvals.latest(self.folder.root()))?;
        Ok(standing.into_valid())
    }

    pub(super) fn with_approvals<T>(
        &self,
        store: Option<&dyn Store>,
        read: impl FnOnce(&Approvals) -> T,
    ) -> T {
        // Whoever needs a store has failed by now if it has no place.
        let location = self.store_place().map(|place| place.shown().to_owned()).unwrap_or_default();
        read(&Approvals { store, location: &location, trust: self.settings.trust() })
    }

    pub(super) fn store_place(&self) -> Result<StorePlace> {
        self.store_place_by(&*self.settings.current_variables()?)
    }

    fn store_place_by(&self, variables: &Environment) -> Result<StorePlace> {
        let was_named = &self.kept.has_store_among_secrets;
        let named =
            self.settings.store_among_secrets(variables, was_named.load(Ordering::Relaxed))?;
        was_named.fetch_or(named.is_some(), Ordering::Relaxed);
        self.settings.store_place(self.folder.root(), named.as_ref())
    }

    pub(super) fn open_store(&self, place: &StorePlace) -> Result<OpenStore> {
        let mut slot = lock(&self.kept.store);
        if let Some(open) = &*slot
            && open.is_still_at(place)
        {
            return Ok(open.clone());
        }
        let open = place.open(&self.settings.clock)?;
        *slot = Some(open.clone());
        Ok(open)
    }
}

#[cfg(test)]
#[expect(clippy::disallowed_methods, reason = "the test removes the store")]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::model::{Content, Difference, Error, Revision, Subject};

    fn shared(tools: &TempDir, state: &TempDir) -> Shared {
        let settings =
            Settings { state_folder: Some(state.path().into()), ..Settings::from_process() };
        Shared {
            folder: Folder::open(tools.path()).unwrap(),
            settings: Arc::new(settings),
            kept: Arc::default(),
            server: None,
            patience: Patience::default(),
        }
    }

    #[test]
    fn the_store_is_opened_again_only_when_its_file_is_replaced() {
        let tools = TempDir::new().unwrap();
        let state = TempDir::new().unwrap();
        let shared = shared(&tools, &state);
        assert!(shared.existing_context().unwrap().is_none());

        let place = shared.store_place().unwrap();
        let first = shared.open_store(&place).unwrap();
        assert!(first.shares_connections_with(&shared.clone().open_store(&place).unwrap()));
        fs::remove_file(place.shown()).unwrap();
        assert!(!first.shares_connections_with(&shared.open_store(&place).unwrap()));
    }

    #[test]
    fn writes_that_cannot_be_finished_stop_calls_and_not_a_person() {
        let tools = TempDir::new().unwrap();
        let state = TempDir::new().unwrap();
        let shared = shared(&tools, &state);
        // A path with no name can be neither written nor restored, as on a full disk.
        let stuck =
            Difference { path: "/".into(), old: Content::Absent, new: Content::Folder(None) };
        let revision = Revision { draft: "d".into(), differences: vec![stuck], is_reversal: false };
        shared.context().unwrap().store.begin_writes(&Subject::default(), &revision, &[]).unwrap();

        assert!(matches!(shared.context(), Err(Error::HalfWritten(_))));
        let admin = crate::toolbox::Admin(shared.clone());
        assert!(!admin.revoke(&shared.settings.user).unwrap());
        assert!(admin.audit_log().unwrap().verify(None).is_ok());
        assert!(
            admin.status(&shared.snapshot()).is_ok() && admin.plans(&Default::default()).is_ok()
        );
    }
}
