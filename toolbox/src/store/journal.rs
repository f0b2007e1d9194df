//! Making a call's file changes, all or none.
//!
//! Invariant: changes are in the store, with their audit entries, before the first is made, and
//! stay until the last is made or taken back. Only the holder of the [`Lock`] does either, so
//! changes that are there while the lock is free were left by a process that died.

use std::collections::BTreeSet;
use std::path::Path;

use synsema_runtime::{FileAction, FileChange};

use super::{Event, Lock, Store, Subject, audit, packed, plans, unpacked};
use crate::error::{Error, Result};
use crate::files::revision::{Content, Difference, Revision};

impl Store {
    /// Waits for the toolbox's lock, and finishes what its last holder may have left.
    pub(crate) fn lock(&self) -> Result<Lock> {
        let lock = Lock::wait(&self.path).map_err(Error::cannot("lock", &self.path))?;
        self.recover(&lock)?;
        Ok(lock)
    }

    /// Logs changes that have been judged, and makes them. [`Error::NotWritten`] means that none
    /// was made.
    pub(crate) fn apply(
        &self,
        _: &Lock,
        subject: &Subject,
        changes: Vec<FileChange>,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.finish(subject, &self.begin(subject, changes)?)
    }

    /// The same, for a revision that undoes the subject's plan.
    pub(crate) fn restore(&self, _: &Lock, subject: &Subject, reversal: &Revision) -> Result<()> {
        let described = (reversal.differences().iter()).map(|Difference { path, new, .. }| {
            (if matches!(new, Content::Absent) { "remove" } else { "restore" }, path.as_path())
        });
        self.enter(subject, reversal, described)?;
        self.finish(subject, reversal)
    }

    fn finish(&self, subject: &Subject, revision: &Revision) -> Result<()> {
        let error = match revision.make().map(|mut skipped| skipped.pop_first()) {
            Ok(None) => return self.end(subject, Some(revision), None),
            Ok(Some(path)) => format!("{} was changed by someone else meanwhile", path.display()),
            Err(error) => error.to_string(),
        };
        self.take_back(subject, revision, &error)?;
        Err(Error::NotWritten(error))
    }

    pub(super) fn begin(&self, subject: &Subject, changes: Vec<FileChange>) -> Result<Revision> {
        let described: Vec<_> =
            changes.iter().map(|it| (verb(&it.action), it.path.clone())).collect();
        let revision =
            Revision::prepare(changes).map_err(|it| Error::NotWritten(it.to_string()))?;
        self.enter(subject, &revision, described.iter().map(|(verb, path)| (*verb, &**path)))?;
        Ok(revision)
    }

    fn enter<'a>(
        &self,
        subject: &Subject,
        revision: &Revision,
        described: impl Iterator<Item = (&'a str, &'a Path)>,
    ) -> Result<()> {
        self.write(|transaction| {
            for (action, path) in described {
                let target = &subject.secrets.conceal(&path.to_string_lossy());
                audit::append(transaction, subject, &Event::Change { action, target })?;
            }
            transaction
                .execute("INSERT INTO journal VALUES (?, ?)", packed(&(subject, revision))?)?;
            Ok(())
        })
    }

    /// A plan learns what was `made` as the journal forgets it, so a kill cannot part the two.
    fn end(&self, subject: &Subject, made: Option<&Revision>, event: Option<Event>) -> Result<()> {
        self.write(|transaction| {
            if let Some((plan, revision)) = subject.plan.as_ref().zip(made) {
                plans::settle(transaction, plan, revision)?;
            }
            transaction.execute("DELETE FROM journal", [])?;
            event.iter().try_for_each(|it| audit::append(transaction, subject, it).map(drop))
        })
    }

    /// Never waits: whoever holds the lock is making those changes, or will before any other.
    pub(super) fn recover_if_abandoned(&self) -> Result<()> {
        if self.read(|connection| Ok(connection.prepare("SELECT 1 FROM journal")?.exists([])?))?
            && let Some(lock) =
                Lock::if_free(&self.path).map_err(Error::cannot("lock", &self.path))?
        {
            self.recover(&lock)?;
        }
        Ok(())
    }

    fn recover(&self, _: &Lock) -> Result<()> {
        let unfinished: Option<(Subject, Revision)> = self.read(|connection| {
            let mut select = connection.prepare("SELECT record, hash FROM journal")?;
            let mut rows = select.query([])?;
            rows.next()?.map(|row| unpacked(row, "the journal")).transpose()
        })?;
        let Some((subject, revision)) = unfinished else { return Ok(()) };
        match revision.make() {
            Ok(skipped) => {
                self.end(&subject, Some(&revision), Some(recovery(&subject, &skipped, None)))
            }
            Err(error) => self.take_back(&subject, &revision, &error.to_string()),
        }
    }

    fn take_back(&self, subject: &Subject, revision: &Revision, reason: &str) -> Result<()> {
        let skipped = revision.take_back().map_err(|it| Error::HalfWritten(it.to_string()))?;
        self.end(
            subject,
            None,
            Some(recovery(subject, &skipped, Some(&subject.secrets.conceal(reason)))),
        )
    }
}

fn recovery<'a>(subject: &Subject, skipped: &BTreeSet<&Path>, error: Option<&'a str>) -> Event<'a> {
    Event::Recovery {
        skipped: skipped.iter().map(|it| subject.secrets.conceal(&it.to_string_lossy())).collect(),
        error,
    }
}

fn verb(action: &FileAction) -> &'static str {
    match action {
        FileAction::Write(_) => "write",
        FileAction::Append(_) => "append",
        FileAction::MakeFolder => "make_folder",
        FileAction::RemoveFile => "remove_file",
        FileAction::RemoveFolder => "remove_folder",
    }
}
