//! Making a call's file changes, all or none.
//!
//! Invariant: changes are in the store, with their audit entries, before the first is made, and
//! stay until the last is made or taken back. Only the holder of the [`Lock`] does either, so
//! changes that are there while the lock is free were left by a process that died.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_runtime::{FileAction, FileChange};

use super::room::Room;
use super::{Lock, revision};
use crate::folder::Folder;
use crate::model::{ChangeAction, Content, Error, Event, PlanId, Result, Revision, Subject};
use crate::redact::Redactor;
use crate::store::Store;

/// The only way in which a toolbox writes a tool's files.
pub(crate) struct Journal {
    store: Arc<dyn Store>,
    lock_file: PathBuf,
    room: Room,
}

impl Journal {
    /// The lock is a file beside the store's. Locking the store's own file would take a second
    /// handle of it, and closing that would drop SQLite's locks.
    pub(crate) fn new(store: Arc<dyn Store>, store_file: &Path, folder: &Folder) -> Self {
        Self {
            store,
            lock_file: store_file.with_extension("lock"),
            room: Room::new(folder.clone()),
        }
    }

    /// Waits for the toolbox's lock, and finishes what its last holder may have left.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let lock = Lock::wait(&self.lock_file).map_err(Error::cannot("lock", &self.lock_file))?;
        self.recover(&lock)?;
        Ok(lock)
    }

    /// Finishes the writes of a killed process. It never waits: whoever holds the lock is making
    /// those writes, or will make them before any other.
    pub(crate) fn recover_if_abandoned(&self) -> Result<()> {
        if !self.store.has_unfinished_writes()? {
            return Ok(());
        }
        match Lock::if_free(&self.lock_file).map_err(Error::cannot("lock", &self.lock_file))? {
            Some(lock) => self.recover(&lock),
            None => Ok(()),
        }
    }

    /// Logs changes and makes them. It fails only if none was made, or with [`Error::HalfWritten`].
    /// `step` is logged with them, so that no fault of the log can come between the two.
    pub(crate) fn apply(
        &self,
        held: &Lock,
        subject: &Subject,
        redactor: &Redactor,
        changes: Vec<FileChange>,
        step: Option<Event>,
    ) -> Result<()> {
        // The journal still holds this call's earlier writes if the store failed just after them.
        self.recover(held)?;
        let entry =
            |change: &FileChange| change_entry(logged_action(change), &change.path, redactor);
        let mut entries: Vec<_> = changes.iter().map(entry).collect();
        entries.extend(step.map(|step| redactor.event(step)));
        let revision = revision::prepare(changes, Some(&*self.store))
            .map_err(|cause| Error::NotWritten(cause.to_string()))?;
        self.room.reserve_for(&revision)?;
        self.store.begin_writes(subject, &revision, &entries)?;
        self.make(subject, redactor, &revision)
    }

    /// Counts a database that a worker is about to make, which is the one file that it writes itself.
    pub(crate) fn reserve_database(&self, toolbox: &Path, database: &str) -> Result<()> {
        let path = toolbox.join(database);
        if path.starts_with(toolbox) && !path.exists() {
            self.room.reserve(1)?;
        }
        Ok(())
    }

    /// As [`Self::apply`], for a revision that undoes the subject's plan.
    pub(crate) fn restore(
        &self,
        _held: &Lock,
        subject: &Subject,
        redactor: &Redactor,
        reversal: &Revision,
    ) -> Result<()> {
        let mut entries = Vec::new();
        for difference in &reversal.differences {
            let action = match difference.new {
                Content::Absent => ChangeAction::Remove,
                _ => ChangeAction::Restore,
            };
            entries.push(change_entry(action, &difference.path, redactor));
        }
        self.room.reserve_for(reversal)?;
        self.store.begin_writes(subject, reversal, &entries)?;
        self.make(subject, redactor, reversal)
    }

    /// Makes a revision that is in the journal, or else takes back as much as was made.
    fn make(&self, subject: &Subject, redactor: &Redactor, revision: &Revision) -> Result<()> {
        let reason = match revision::make(revision, &*self.store) {
            Ok(skipped) => match skipped.first() {
                None => {
                    // The files are written, and to report a failure would invite a second attempt.
                    // If the store fails here, the next command finds them made and notes that.
                    _ = self.store.end_writes(subject, Some(revision), None);
                    return Ok(());
                }
                Some(path) => format!("{} was changed by someone else meanwhile", path.display()),
            },
            Err(cause) => cause.to_string(),
        };
        self.take_back(subject, redactor, revision, &reason)?;
        Err(Error::NotWritten(reason))
    }

    fn recover(&self, _held: &Lock) -> Result<()> {
        let Some((subject, revision)) = self.store.unfinished_writes()? else { return Ok(()) };
        let redactor = match &subject.plan {
            Some(id) => redactor_for_plan(&*self.store, id)?,
            None => Redactor::default(),
        };
        match revision::resume(&revision, &*self.store) {
            // Unlike a live call, recovery keeps the rest when someone has edited one path since.
            // The killed call may have made part of its writes long ago.
            Ok(skipped) => {
                let recovery = redactor.event(recovery_entry(&skipped, None));
                self.store.end_writes(&subject, Some(&revision), Some(&recovery))
            }
            Err(cause) => self.take_back(&subject, &redactor, &revision, &cause.to_string()),
        }
    }

    fn take_back(
        &self,
        subject: &Subject,
        redactor: &Redactor,
        revision: &Revision,
        reason: &str,
    ) -> Result<()> {
        let skipped = revision::take_back(revision, &*self.store)
            .map_err(|cause| Error::HalfWritten(cause.to_string()))?;
        let recovery = redactor.event(recovery_entry(&skipped, Some(reason)));
        // While the journal holds the writes, the next command may yet make them.
        self.store
            .end_writes(subject, None, Some(&recovery))
            .map_err(|cause| Error::HalfWritten(cause.to_string()))
    }
}

/// The redactor for a plan's writes once its call has ended, and its secrets are forgotten. It
/// hides each path that held one.
pub(crate) fn redactor_for_plan(store: &dyn Store, id: &PlanId) -> Result<Redactor> {
    let mut redactor = Redactor::default();
    let paths = store.paths_containing_secrets(id)?;
    redactor.set_secrets(&paths).map_err(|cause| Error::NotWritten(cause.to_string()))?;
    Ok(redactor)
}

fn change_entry(action: ChangeAction, path: &Path, redactor: &Redactor) -> Event {
    redactor.event(Event::Change { action, target: path.to_string_lossy().into_owned() })
}

fn recovery_entry(skipped: &BTreeSet<&Path>, error: Option<&str>) -> Event {
    Event::Recovery {
        skipped: skipped.iter().map(|path| path.to_string_lossy().into_owned()).collect(),
        error: error.map(str::to_owned),
    }
}

fn logged_action(change: &FileChange) -> ChangeAction {
    match change.action {
        FileAction::Write(_) => ChangeAction::Write,
        FileAction::Append(_) => ChangeAction::Append,
        FileAction::MakeFolder => ChangeAction::MakeFolder,
        FileAction::RemoveFile => ChangeAction::RemoveFile,
        FileAction::RemoveFolder => ChangeAction::RemoveFolder,
    }
}
