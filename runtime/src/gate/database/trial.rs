//! Trying the writes that are a run's first step, before the supervisor hears of them.
//!
//! Invariant: a tried write is in a transaction that is not committed until the supervisor has
//! allowed it. While the database's file is missing, that transaction is in memory.

use super::description::{self, TriedWrite};
use super::engine::{Engine, Executed, Failure, Nesting, Request};
use super::flow::Sent;
use super::{Database, Databases};
use crate::error::{Cause, Result};
use crate::gate::first_step::Trial;
use crate::gate::{Gate, SqlStatement};

impl Databases<'_> {
    /// Whether a write to this database would be a first step that must be described.
    pub(super) fn is_on_trial(&self, database: &Database) -> bool {
        self.gate.trial().is_some() && database.engine.target().is_some()
    }

    /// Tries a write in the transaction under way, and keeps it for the supervisor.
    pub(super) fn try_write(
        &self,
        database: &mut Database,
        request: Request,
    ) -> Result<Executed, Failure> {
        let tried = database.engine.try_write(self, request)?;
        self.gate.connections.tried_writes.borrow_mut().push(TriedWrite::new(request, &tried));
        Ok(tried.executed)
    }

    /// Tries a write that is in no transaction, by giving it one of its own.
    pub(super) fn try_alone(&self, request: Request) -> Result<Executed> {
        self.begin()?;
        let outcome = self.try_write(&mut *self.earliest()?, request);
        let cannot_be_tried = matches!(outcome, Err(Failure::InsideTransaction(_)));
        let outcome = self.earliest()?.settle(outcome);
        let ended = self.end(outcome);
        if cannot_be_tried { self.ask_untried(request) } else { ended }
    }

    /// Asks for a statement that cannot run in a transaction, and then runs it.
    pub(super) fn ask_untried(&self, request: Request) -> Result<Executed> {
        let mut database = self.earliest()?;
        let statements = description::statements(&[TriedWrite::uncounted(request)]);
        self.ask_to_write(&mut database, statements, &[])?;
        self.run(&mut database, request)
    }

    /// Asks for the writes that the transaction under way has tried and may still commit, if any.
    pub(super) fn ask_for_tried_writes(&self, database: &mut Database) -> Result<()> {
        let mut writes = self.gate.connections.tried_writes.take();
        writes.truncate(database.first_spoiled_write().unwrap_or(usize::MAX));
        if writes.is_empty() {
            return Ok(());
        }
        let statements = description::statements(&writes);
        let will_be_stopped = match self.gate.trial() {
            Some(Trial::RolledBack) => true,
            Some(Trial::Undecided) => self.is_held(database.engine.target(), Sent::Write)?,
            Some(Trial::Held) | None => false,
        };
        if !will_be_stopped {
            return self.ask_to_write(database, statements, &writes);
        }
        let stopped = self.roll_back_and_ask(database, statements);
        stopped.inspect_err(|error| database.abandon_transaction(error))
    }

    /// A preview is killed while it asks, and must leave neither a lock nor a journal.
    fn roll_back_and_ask(
        &self,
        database: &mut Database,
        statements: Vec<SqlStatement>,
    ) -> Result<()> {
        database.engine.roll_back(self, Nesting::Outermost)?;
        if let Some(target) = database.engine.target() {
            self.announce(target, statements)?;
        }
        Err(Cause::Fatal("a preview cannot go on, as its writes were rolled back".into()).into())
    }

    /// Once the supervisor allows it, the database exists and may be committed to.
    pub(super) fn ask_to_write(
        &self,
        database: &mut Database,
        statements: Vec<SqlStatement>,
        tried: &[TriedWrite],
    ) -> Result<()> {
        let Some(target) = database.engine.target() else { return Ok(()) };
        let allowed =
            self.announce(target, statements).and_then(|()| self.allow_writes(database, tried));
        allowed.inspect_err(|error| database.abandon_transaction(error))
    }

    /// If this makes the file, it brings that to where the placeholder's transaction was.
    fn allow_writes(&self, database: &mut Database, tried: &[TriedWrite]) -> Result<()> {
        let was_placeholder = database.engine.is_placeholder();
        database.engine.allow_writes(self)?;
        if !was_placeholder {
            return Ok(());
        }
        let mut nesting = Nesting::Outermost;
        let mut levels = database.levels.iter().peekable();
        while let Some(level) = levels.next() {
            database.engine.begin(self, nesting)?;
            nesting = Nesting::Inner;
            let end = levels.peek().map_or(tried.len(), |inner| inner.first_write);
            for write in tried.iter().take(end).skip(level.first_write) {
                self.repeat(&mut *database.engine, write)?;
            }
        }
        Ok(())
    }

    /// Makes a write again in the file, after it was tried in the placeholder.
    fn repeat(&self, engine: &mut dyn Engine, first: &TriedWrite) -> Result<()> {
        let batch = Vec::from_iter(first.batch.iter().map(Vec::as_slice));
        let request = Request { text: &first.text, batch: &batch, answer: first.answer };
        let again = engine.try_write(self, request).map_err(Failure::into_error)?;
        // The program has gone on with the first answer, and the supervisor has heard its count.
        if !first.has_same_outcome(&TriedWrite::new(request, &again)) {
            fail!(
                "{}: a write gave another result in the new database file than in its trial, so \
                 the transaction was rolled back",
                self.builtin
            );
        }
        Ok(())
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
