//! Transactions and savepoints.
//!
//! Invariant: the levels here match SQLite's, since a program's own SQL can start or end none. The
//! one exception is a failure at which SQLite rolls everything back, and then nothing more runs
//! until the outermost level has ended.

use super::{Database, Databases};
use crate::error::Result;

pub(super) const ROLLED_BACK: &str = "the transaction was rolled back, as a statement in it failed";

/// One call of `sql_transaction`.
#[derive(Default)]
pub(super) struct Level {
    has_failed: bool,
}

impl Databases<'_> {
    /// Takes the write lock, or sets a savepoint if a transaction is under way.
    pub(crate) fn begin(&self) -> Result<()> {
        let mut database = self.permitted()?;
        if database.has_lost_transaction() {
            fail!("{}: {ROLLED_BACK}", self.builtin);
        }
        self.materialise(&mut database)?;
        // The lock is taken at once, since SQLite does not wait for it after a transaction has read.
        let start =
            if database.is_in_transaction() { "SAVEPOINT level" } else { "BEGIN IMMEDIATE" };
        database.session.trusted().execute_batch(start).map_err(|fault| self.failed(fault))?;
        database.levels.push(Level::default());
        Ok(())
    }

    /// Ends the innermost level, and keeps its writes if `outcome` and all of its statements are
    /// successes. Nothing is judged, so that no layer can keep a transaction open.
    pub(crate) fn end<T>(&self, outcome: Result<T>) -> Result<T> {
        let mut database = self.earliest()?;
        let is_lost = database.has_lost_transaction();
        let has_failed = database.levels.pop().is_none_or(|level| level.has_failed);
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
            if is_lost || has_failed {
                fail!("{}: {ROLLED_BACK}", self.builtin);
            }
            connection.execute_batch(keep).map_err(|fault| self.failed(fault))?;
            Ok(value)
        });
        // In autocommit mode, SQLite has already rolled everything back.
        if kept.is_ok() || connection.is_autocommit() {
            return kept;
        }
        if connection.execute_batch(undo).is_err() {
            // The first error goes on unchanged, and the level above must not keep what is left.
            database.note_failure();
        }
        kept
    }
}

impl Database {
    pub(super) fn is_in_transaction(&self) -> bool {
        !self.levels.is_empty()
    }

    pub(super) fn note_failure(&mut self) {
        if let Some(level) = self.levels.last_mut() {
            level.has_failed = true;
        }
    }

    /// Whether SQLite has ended the transaction by itself, as `ON CONFLICT ROLLBACK` makes it do.
    pub(super) fn has_lost_transaction(&self) -> bool {
        self.is_in_transaction() && self.session.trusted().is_autocommit()
    }
}
