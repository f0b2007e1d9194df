//! Trying the writes that are a run's first step, before the supervisor hears of them.
//!
//! Invariant: a tried write is in a transaction that is not committed until the supervisor has
//! allowed it. While the database's file is missing, that transaction is in memory.

use super::description::{self, TriedWrite};
use super::statement::{Executed, Request};
use super::{Database, Databases};
use crate::error::{Cause, Result};
use crate::gate::files::DatabaseFile;
use crate::gate::first_step::Trial;
use crate::gate::{Gate, SqlStatement};

impl Databases<'_> {
    /// Whether a write to this database would be a first step that must be described.
    pub(super) fn is_on_trial(&self, database: &Database) -> bool {
        self.gate.trial().is_some() && database.writable_file().is_some()
    }

    /// Tries a write that is in no transaction, by giving it one of its own.
    pub(super) fn try_alone(&self, request: Request) -> Result<Executed> {
        self.begin()?;
        let outcome = self.perform(request);
        self.end(outcome)
    }

    /// Asks for a statement that cannot run in a transaction, and then runs it.
    pub(super) fn ask_untried(&self, request: Request) -> Result<Executed> {
        let mut database = self.earliest()?;
        let statements = description::statements(&[TriedWrite::uncounted(request)]);
        self.ask_to_write(&mut database, statements, &[])?;
        database.is_announced.set(true);
        drop(database);

        let outcome = self.perform(request);
        self.earliest()?.is_announced.set(false);
        outcome
    }

    /// Asks for the writes that the transaction under way has tried and may still commit, if any.
    pub(super) fn ask_for_tried_writes(&self, database: &mut Database) -> Result<()> {
        let mut writes = self.gate.connections.tried_writes.take();
        writes.truncate(database.first_spoiled_write().unwrap_or(usize::MAX));
        if writes.is_empty() {
            return Ok(());
        }
        let statements = description::statements(&writes);
        let asked = match self.gate.trial() {
            Some(Trial::RolledBack) => self.roll_back_and_ask(database, statements),
            Some(Trial::Held) | None => self.ask_to_write(database, statements, &writes),
        };
        asked.inspect_err(|error| database.abandon_transaction(error))
    }

    /// A preview is killed while it asks, and must leave neither a lock nor a journal.
    fn roll_back_and_ask(&self, database: &Database, statements: Vec<SqlStatement>) -> Result<()> {
        let connection = database.session.trusted();
        connection.execute_batch("ROLLBACK").map_err(|fault| self.failed(fault))?;
        if let Some(file) = database.writable_file() {
            self.announce_statements(file, statements)?;
        }
        Err(Cause::Fatal("a preview cannot go on, as its writes were rolled back".into()).into())
    }

    /// Once the supervisor allows it, the database has a file and SQLite may commit to it.
    fn ask_to_write(
        &self,
        database: &mut Database,
        statements: Vec<SqlStatement>,
        tried: &[TriedWrite],
    ) -> Result<()> {
        if let Some(file) = database.writable_file() {
            self.announce_statements(file, statements)?;
        }
        if database.is_placeholder {
            self.replace_placeholder(database, tried)?;
        }
        database.session.hold_back(false);
        Ok(())
    }

    /// Makes a write again in the file, after it was tried in the placeholder.
    pub(super) fn repeat(&self, database: &Database, tried: &TriedWrite) -> Result<()> {
        let batch = Vec::from_iter(tried.batch.iter().map(Vec::as_slice));
        let request = Request { text: &tried.text, batch: &batch, answer: tried.answer };
        let (mut statement, kind) = self.compile(database, request)?;
        let executed = self.run_batch(database, &mut statement, request, || Ok(()))?;
        // The program has gone on with the first answer, and the supervisor has heard its count.
        if !tried.has_same_outcome(&TriedWrite::new(request, kind, &executed)) {
            fail!(
                "{}: a write gave another result in the new database file than in its trial, so \
                 the transaction was rolled back",
                self.builtin
            );
        }
        Ok(())
    }
}

impl Database {
    /// A database in memory leaves no trace, and SQLite itself refuses to write a read-only one.
    pub(super) fn writable_file(&self) -> Option<&DatabaseFile> {
        self.origin.file.as_ref().filter(|file| file.is_writable())
    }
}

impl Gate {
    /// Makes the writes that a transaction has tried the first step, as another is about to be asked.
    pub(in crate::gate) fn ask_for_tried_writes(&self) -> Result<()> {
        if self.connections.tried_writes.borrow().is_empty() {
            return Ok(());
        }
        let databases = Databases::new(self, "sql_transaction")?;
        // Statements go to the earliest connection, which cannot be closed inside a transaction.
        let mut database = databases.earliest()?;
        databases.ask_for_tried_writes(&mut database)
    }
}
