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
#[derive(Default)]
pub(super) struct Level {
    /// The error of the first statement that failed in it.
    first_failure: OnceCell<String>,
}

impl Databases<'_> {
    /// Takes the write lock, or sets a savepoint if a transaction is under way.
    pub(crate) fn begin(&self) -> Result<()> {
        let mut database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        self.materialise(&mut database)?;
        // The lock is taken at once, since SQLite does not wait for it after a transaction has read.
        let start =
            if database.is_in_transaction() { "SAVEPOINT level" } else { "BEGIN IMMEDIATE" };
        let session = &database.session;
        let started = session.during(Phase::Trusted, || session.trusted().execute_batch(start));
        started.map_err(|fault| self.failed(fault))?;
        database.levels.push(Level::default());
        Ok(())
    }

    /// Ends the innermost level, and keeps its writes if `outcome` and all of its statements are
    /// successes. Nothing is judged, so that no layer can keep a transaction open.
    pub(crate) fn end<T>(&self, outcome: Result<T>) -> Result<T> {
        let mut database = self.earliest()?;
        let soundness = self.require_sound_transaction(&database);
        let first_failure =
            database.levels.pop().and_then(|level| level.first_failure.into_inner());
        // If SQLite has rolled everything back, the level above has failed for the same cause.
        if let Some(cause) = first_failure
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
            // The program may have caught a statement's error, and half of its work must not stay.
            soundness?;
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

    /// Whether SQLite has ended the transaction by itself, as `ON CONFLICT ROLLBACK` makes it do.
    fn has_lost_transaction(&self) -> bool {
        self.is_in_transaction() && self.session.trusted().is_autocommit()
    }
}
