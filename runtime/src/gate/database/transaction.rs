//! Transactions and savepoints.
//!
//! Invariant: the levels here match SQLite's, since a program's own SQL can start or end none. The
//! one exception is a failure at which SQLite rolls everything back. Once a statement has failed,
//! nothing more runs until every level that the failure spoiled has ended.

use std::cell::OnceCell;

use super::authorizer::Phase;
use super::{Database, Databases};
use crate::error::{Error, Result};

const ROLLED_BACK: &str = "the transaction was rolled back, as a statement in it failed";

/// One call of `sql_transaction`.
pub(super) struct Level {
    /// The error of the first statement that failed in it.
    first_failure: OnceCell<String>,
    /// How many writes had been tried when it began.
    pub(super) first_write: usize,
}

impl Databases<'_> {
    /// Takes the write lock, or sets a savepoint if a transaction is under way.
    pub(crate) fn begin(&self) -> Result<()> {
        let mut database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        if !self.is_on_trial(&database) {
            self.materialise(&mut database)?;
        }
        self.start_level(&database)?;
        let first_write = self.gate.connections.tried_writes.borrow().len();
        database.levels.push(Level { first_failure: OnceCell::new(), first_write });
        Ok(())
    }

    pub(super) fn start_level(&self, database: &Database) -> Result<()> {
        let session = &database.session;
        // The lock is taken at once, since SQLite does not wait for it after a transaction has read.
        let start =
            if session.trusted().is_autocommit() { "BEGIN IMMEDIATE" } else { "SAVEPOINT level" };
        let started = session.during(Phase::Trusted, || session.trusted().execute_batch(start));
        started.map_err(|fault| self.failed(fault))
    }

    /// Ends the innermost level, and keeps its writes if `outcome` and all of its statements are
    /// successes. Nothing is judged, so that no layer can keep a transaction open.
    pub(crate) fn end<T>(&self, outcome: Result<T>) -> Result<T> {
        let mut database = self.earliest()?;
        let outcome = outcome.and_then(|value| {
            self.prepare_to_keep(&mut database)?;
            Ok(value)
        });
        let Some(level) = database.levels.pop() else { return outcome };
        if outcome.is_err() {
            self.gate.connections.tried_writes.borrow_mut().truncate(level.first_write);
        }
        // If SQLite has rolled everything back, the level above has failed for the same cause.
        if let Some(cause) = level.first_failure.into_inner()
            && database.has_lost_transaction()
        {
            database.note_failure(&Error::new(cause));
        }
        let is_outermost = !database.is_in_transaction();
        if is_outermost {
            // The next transaction must ask the supervisor for itself.
            database.is_announced.set(false);
        }

        let keep = if !is_outermost {
            "RELEASE level"
        } else if database.session.is_held_back() {
            // No write was announced, so there is none to keep.
            "ROLLBACK"
        } else {
            "COMMIT"
        };
        let undo = if is_outermost { "ROLLBACK" } else { "ROLLBACK TO level; RELEASE level" };

        let connection = database.session.trusted();
        let kept = outcome.and_then(|value| {
            connection.execute_batch(keep).map_err(|fault| self.failed(fault))?;
            Ok(value)
        });
        // In autocommit mode, SQLite has already rolled everything back.
        if kept.is_ok() || connection.is_autocommit() {
            return kept;
        }
        if let Err(fault) = connection.execute_batch(undo) {
            // The first error goes on unchanged, and the level above must not keep what is left.
            database.note_failure(&self.failed(fault));
        }
        kept
    }

    /// Fails unless the innermost level may be kept. Tried writes are asked for at the outermost.
    fn prepare_to_keep(&self, database: &mut Database) -> Result<()> {
        // The program may have caught a statement's error, and half of its work must not stay.
        self.require_sound_transaction(database)?;
        if database.levels.len() > 1 || !self.is_on_trial(database) {
            return Ok(());
        }
        // A transaction that cannot be committed is no step.
        if database.session.has_broken_foreign_key() {
            fail!("{}: FOREIGN KEY constraint failed", self.builtin);
        }
        self.ask_for_tried_writes(database)
    }

    /// Fails, naming the first cause, if the transaction under way can no longer be kept.
    pub(super) fn require_sound_transaction(&self, database: &Database) -> Result<()> {
        let Some(level) = database.levels.last() else { return Ok(()) };
        if let Some(cause) = level.first_failure.get() {
            fail!("{}: {ROLLED_BACK}: {cause}", self.builtin);
        }
        // With the transaction gone, the next statement would be committed on its own.
        if database.has_lost_transaction() {
            fail!("{}: {ROLLED_BACK}", self.builtin);
        }
        Ok(())
    }
}

impl Database {
    pub(super) fn is_in_transaction(&self) -> bool {
        !self.levels.is_empty()
    }

    /// Spoils the innermost level, if a transaction is under way.
    pub(super) fn note_failure(&self, error: &Error) {
        if let Some(level) = self.levels.last() {
            level.first_failure.get_or_init(|| error.to_string());
        }
    }

    /// The position from which the tried writes are sure to be rolled back, if any are.
    pub(super) fn first_spoiled_write(&self) -> Option<usize> {
        if self.has_lost_transaction() {
            return Some(0);
        }
        let spoiled = self.levels.iter().find(|level| level.first_failure.get().is_some())?;
        Some(spoiled.first_write)
    }

    /// Spoils every level, so that nothing of the transaction is kept even if the error is caught.
    pub(super) fn abandon_transaction(&self, error: &Error) {
        for level in &self.levels {
            level.first_failure.get_or_init(|| error.to_string());
        }
    }

    /// Whether SQLite has ended the transaction by itself, as `ON CONFLICT ROLLBACK` makes it do.
    fn has_lost_transaction(&self) -> bool {
        self.is_in_transaction() && self.session.trusted().is_autocommit()
    }
}
