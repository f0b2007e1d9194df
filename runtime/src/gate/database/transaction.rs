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
        let start = if database.levels.is_empty() { "BEGIN IMMEDIATE" } else { "SAVEPOINT level" };
        database.session.trusted().execute_batch(start).map_err(|it| self.failed(it))?;
        database.levels.push(Level::default());
        Ok(())
    }

    /// Ends the innermost level, and keeps its writes if `outcome` and all of its statements are
    /// successes. Nothing is judged, so that no layer can keep a transaction open.
    pub(crate) fn end<T>(&self, outcome: Result<T>) -> Result<T> {
        let mut database = self.earliest()?;
        let is_lost = database.has_lost_transaction();
        let has_failed = database.levels.pop().is_none_or(|level| level.has_failed);
        let (keep, undo) = match (database.levels.is_empty(), database.session.is_held_back()) {
            (false, _) => ("RELEASE level", "ROLLBACK TO level; RELEASE level"),
            // No write was announced, so there is none to keep.
            (true, true) => ("ROLLBACK", "ROLLBACK"),
            (true, false) => ("COMMIT", "ROLLBACK"),
        };
        if database.levels.is_empty() {
            database.is_announced.set(false);
        }

        let connection = database.session.trusted();
        let kept = outcome.and_then(|value| {
            if is_lost || has_failed {
                fail!("{}: {ROLLED_BACK}", self.builtin);
            }
            connection.execute_batch(keep).map(|()| value).map_err(|it| self.failed(it))
        });
        if kept.is_err() && !connection.is_autocommit() && connection.execute_batch(undo).is_err() {
            // The first error goes on unchanged, and the level above must not keep what is left.
            database.note_failure();
        }
        kept
    }
}

impl Database {
    pub(super) fn note_failure(&mut self) {
        if let Some(level) = self.levels.last_mut() {
            level.has_failed = true;
        }
    }

    /// Whether SQLite has ended the transaction by itself, as `ON CONFLICT ROLLBACK` makes it do.
    pub(super) fn has_lost_transaction(&self) -> bool {
        !self.levels.is_empty() && self.session.trusted().is_autocommit()
    }
}
