//! Transactions and savepoints.
//!
//! Invariant: the levels here match the database's, since a program's own SQL can start or end none. The
//! one exception is a failure at which it rolls everything back. Once a statement has failed,
//! nothing more runs until every level that the failure spoiled has ended.

use std::cell::OnceCell;

use super::engine::{Access, Failure, Nesting};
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
    /// Starts a transaction, or sets a savepoint if one is under way.
    pub(crate) fn begin(&self) -> Result<()> {
        let mut database = self.earliest()?;
        let access = database.engine.permit(self)?;
        self.require_sound_transaction(&database)?;
        self.require_free_server(&database)?;
        // A placeholder can answer a query or hold a trial. Any other transaction needs the real file.
        let makes_file = database.engine.is_placeholder()
            && access == Access::ReadWrite
            && !self.is_on_trial(&database);
        if makes_file {
            self.ask_to_write(&mut database, Vec::new(), &[])?;
        }
        let nesting = database.nesting();
        database.engine.begin(self, nesting)?;
        database.is_announced |= makes_file;
        let first_write = self.gate.connections.tried_writes.borrow().len();
        database.levels.push(Level { first_failure: OnceCell::new(), first_write });
        Ok(())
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
        // If everything has been rolled back, the level above has failed for the same cause.
        if let Some(cause) = level.first_failure.into_inner()
            && database.has_lost_transaction()
        {
            database.note_failure(&Error::new(cause));
        }
        let nesting = database.nesting();
        if nesting == Nesting::Outermost {
            // The next transaction must ask the supervisor for itself.
            database.is_announced = false;
        }

        let kept = outcome.and_then(|value| {
            database.engine.commit(self, nesting)?;
            Ok(value)
        });
        // An idle database has already rolled everything back.
        if kept.is_ok() || database.engine.is_idle() {
            return kept;
        }
        if let Err(error) = database.engine.roll_back(self, nesting) {
            // The first error goes on unchanged, and the level above must not keep what is left.
            database.note_failure(&error);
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
        database.engine.check_deferred_constraints(self)?;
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

    /// That of a level which would begin now, or which has just been taken off.
    fn nesting(&self) -> Nesting {
        if self.is_in_transaction() { Nesting::Inner } else { Nesting::Outermost }
    }

    /// Gives a statement's outcome, once a failure has spoilt what it spoils.
    pub(super) fn settle<T>(&self, outcome: Result<T, Failure>) -> Result<T> {
        outcome.map_err(|failure| match failure {
            Failure::Refused(error) => error,
            Failure::Failed(error) | Failure::InsideTransaction(error) => {
                self.note_failure(&error);
                error
            }
        })
    }

    /// Spoils the innermost level, if a transaction is under way.
    fn note_failure(&self, error: &Error) {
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

    /// Whether the transaction has ended by itself, as after `ON CONFLICT ROLLBACK` or a lost connection.
    fn has_lost_transaction(&self) -> bool {
        self.is_in_transaction() && self.engine.is_idle()
    }
}
