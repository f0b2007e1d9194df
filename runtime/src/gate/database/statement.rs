//! Running a program's statements.
//!
//! Invariant: a statement that fails in the database spoils the transaction under way. One that is
//! refused never ran, and spoils nothing.

use super::engine::{Access, Answer, Attempt, Executed, Request};
use super::{Database, Databases};
use crate::error::Result;
use crate::value::Value;

impl Databases<'_> {
    /// Gives a statement's rows, as maps.
    pub(crate) fn query(&self, text: &str, parameters: &[Value]) -> Result<Vec<Value>> {
        let executed =
            self.perform(Request { text, batch: &[parameters], answer: Answer::Rows })?;
        Ok(executed.rows.into_iter().map(Value::from).collect())
    }

    /// Runs a statement that has no rows.
    pub(crate) fn execute(&self, text: &str, parameters: &[Value]) -> Result<Executed> {
        self.perform(Request { text, batch: &[parameters], answer: Answer::CountAndId })
    }

    /// Runs a statement once for each list of parameters, and gives how many rows it changed.
    pub(crate) fn execute_batch(&self, text: &str, batch: &[&[Value]]) -> Result<usize> {
        Ok(self.perform(Request { text, batch, answer: Answer::Count })?.rows_affected)
    }

    pub(crate) fn table_names(&self) -> Result<Vec<Value>> {
        let mut database = self.earliest()?;
        database.engine.permit(self)?;
        self.require_sound_transaction(&database)?;
        self.require_free_server(&database)?;
        let names = database.engine.table_names(self);
        database.settle(names)
    }

    fn perform(&self, request: Request) -> Result<Executed> {
        let mut database = self.earliest()?;
        let access = database.engine.permit(self)?;
        self.require_sound_transaction(&database)?;
        if let Some(executed) = self.run_if_held(&mut database, access, request)? {
            return Ok(executed);
        }
        if access == Access::ReadOnly {
            let outcome = database.engine.run_read_only(self, request);
            return database.settle(outcome);
        }
        if !self.needs_leave(&database) {
            return self.run(&mut database, request);
        }

        let attempt = database.engine.attempt(self, request);
        let can_be_tried = match database.settle(attempt)? {
            Attempt::Done(executed) => return Ok(executed),
            Attempt::Writes => true,
            Attempt::CannotBeTried => false,
        };
        if !self.is_on_trial(&database) {
            self.ask_to_write(&mut database, Vec::new(), &[])?;
            // A transaction asks once for all of its writes, and a statement outside one for itself.
            database.is_announced = database.is_in_transaction();
            return self.run(&mut database, request);
        }
        if database.is_in_transaction() {
            let outcome = self.try_write(&mut database, request);
            return database.settle(outcome);
        }
        drop(database);
        if can_be_tried { self.try_alone(request) } else { self.ask_untried(request) }
    }

    pub(super) fn run(&self, database: &mut Database, request: Request) -> Result<Executed> {
        let outcome = database.engine.run(self, request);
        database.settle(outcome)
    }

    /// Whether a write to this database would be a step that the supervisor has yet to allow.
    pub(super) fn needs_leave(&self, database: &Database) -> bool {
        let mode = self.gate.mode;
        mode.is_supervised()
            && !mode.is_rehearsal()
            && database.engine.target().is_some()
            && !database.is_announced
    }
}
