//! Making a call's file changes, all or none.
//!
//! Invariant: changes are in the store, with their audit entries, before the first is made, and
//! stay until the last is made or taken back. Only the holder of the [`WriteLog`]'s lock does either,
//! so changes that are there while that lock is free were left by a process that died.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_runtime::{FileAction, FileChange};

use super::beside::beside;
use super::lock::{self, Sharing};
use super::room::Room;
use super::{Position, Ticket, WriteLog, revision};
use crate::folder::Folder;
use crate::model::{
    ChangeAction, Content, Error, Event, Patience, PlanId, Result, Revision, Subject,
};
use crate::redact::Redactor;
use crate::store::{Locks, Store};

/// The only way in which a toolbox writes a tool's files.
pub(crate) struct Journal {
    store: Arc<dyn Store>,
    /// There is none beside a store that other machines share, and then no file is written.
    lock_file: Option<PathBuf>,
    room: Room,
    patience: Patience,
}

/// Who makes a set of writes.
pub(crate) struct Writer<'a> {
    /// It shows that nobody else is writing these paths.
    pub(crate) _ticket: &'a Ticket,
    pub(crate) subject: &'a Subject,
    pub(crate) redactor: &'a Redactor,
    /// A person's decision, which is logged with the writes and before them.
    pub(crate) decision: Option<Event>,
    /// A step that follows the writes. It is logged with them, so that no fault can come between.
    pub(crate) step: Option<Event>,
}

impl Journal {
    /// The lock is a file beside the store's. Locking the store's own file would take a second
    /// handle of it, and closing that would drop SQLite's locks.
    pub(crate) fn new(
        store: Arc<dyn Store>,
        locks: &Locks,
        folder: &Folder,
        patience: Patience,
    ) -> Self {
        let lock_file = match locks {
            Locks::Beside(store_file) => Some(beside(store_file, "lock")),
            Locks::Shared(_) => None,
        };
        Self { store, lock_file, room: Room::new(folder.clone()), patience }
    }

    pub(crate) fn has_unfinished_writes(&self) -> Result<bool> {
        Ok(self.lock_file.is_some() && self.store.has_unfinished_writes()?)
    }

    /// Waits until no writes are being made, and finishes any that a killed process left.
    pub(crate) fn recover(&self) -> Result<()> {
        if self.has_unfinished_writes()? {
            self.finish_abandoned(&self.lock(Sharing::Exclusive)?)?;
        }
        Ok(())
    }

    /// As [`Self::recover`], and it never waits.
    pub(crate) fn recover_if_idle(&self) -> Result<()> {
        if !self.has_unfinished_writes()? {
            return Ok(());
        }
        let file = lock::open(self.lock_file()?).map_err(self.lock_failed())?;
        if lock::try_lock(&file, Sharing::Exclusive).map_err(self.lock_failed())? {
            self.finish_abandoned(&WriteLog(file))?;
        }
        Ok(())
    }

    /// Waits until no writes are being made. None is made until the log is dropped.
    pub(crate) fn pause_writes(&self) -> Result<(WriteLog, Position)> {
        let log = self.lock(Sharing::Shared)?;
        let end = log.end().map_err(self.lock_failed())?;
        Ok((log, end))
    }

    /// The paths of the writes since a position, once they are all made. `None` if they are forgotten.
    pub(crate) fn paths_written_since(
        &self,
        position: Position,
    ) -> Result<Option<BTreeSet<PathBuf>>> {
        self.lock(Sharing::Shared)?.paths_since(position).map_err(self.lock_failed())
    }

    fn lock(&self, sharing: Sharing) -> Result<WriteLog> {
        let file = lock::open(self.lock_file()?).map_err(self.lock_failed())?;
        Ok(WriteLog(lock::wait(file, self.lock_file()?, sharing, &self.patience)?))
    }

    fn lock_failed(&self) -> impl Fn(std::io::Error) -> Error {
        Error::cannot("lock", self.lock_file.as_deref().unwrap_or(self.store.location()))
    }

    fn lock_file(&self) -> Result<&Path> {
        let shared =
            || Error::NotWritten("no file is written while the store is on PostgreSQL".to_owned());
        self.lock_file.as_deref().ok_or_else(shared)
    }

    /// Logs changes and makes them. It fails only if none was made, or with [`Error::HalfWritten`].
    pub(crate) fn apply(&self, writer: Writer, changes: Vec<FileChange>) -> Result<()> {
        let entry = |change: &FileChange| change_entry(logged_action(change), &change.path);
        let entries = changes.iter().map(entry).collect();
        // This comes before the lock, so that readers do not wait while large files are copied.
        let revision = revision::prepare(changes, Some(&*self.store))
            .map_err(|cause| Error::NotWritten(cause.to_string()))?;
        self.enter_and_make(writer, entries, &revision)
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
    pub(crate) fn restore(&self, writer: Writer, reversal: &Revision) -> Result<()> {
        let mut entries = Vec::new();
        for difference in &reversal.differences {
            let action = match difference.new {
                Content::Absent => ChangeAction::Remove,
                _ => ChangeAction::Restore,
            };
            entries.push(change_entry(action, &difference.path));
        }
        self.enter_and_make(writer, entries, reversal)
    }

    fn enter_and_make(
        &self,
        writer: Writer,
        changes: Vec<Event>,
        revision: &Revision,
    ) -> Result<()> {
        let Writer { subject, redactor, decision, step, .. } = writer;
        let entries = decision.into_iter().chain(changes).chain(step);
        let entries: Vec<_> = entries.map(|entry| redactor.event(entry)).collect();

        let log = self.lock(Sharing::Exclusive)?;
        self.finish_abandoned(&log)?;
        self.room.reserve_for(revision)?;
        self.patience.check_not_cancelled()?;
        log.append(revision).map_err(self.lock_failed())?;
        self.store.begin_writes(subject, revision, &entries)?;
        self.patience.lift_limit();
        self.make(subject, redactor, revision)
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

    fn finish_abandoned(&self, log: &WriteLog) -> Result<()> {
        let Some((subject, revision)) = self.store.unfinished_writes()? else { return Ok(()) };
        let redactor = match &subject.plan {
            Some(id) => redactor_for_plan(&*self.store, id)?,
            None => Redactor::default(),
        };
        // A reader may have begun since these paths were first logged.
        log.append(&revision).map_err(self.lock_failed())?;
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

fn change_entry(action: ChangeAction, path: &Path) -> Event {
    Event::Change { action, target: path.to_string_lossy().into_owned() }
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
