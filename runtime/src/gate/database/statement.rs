//! Running a program's statements.
//!
//! Invariant: a statement that fails in SQLite spoils the transaction under way. One that is refused
//! here never reached the database, and spoils nothing.

use rusqlite::{Connection, Statement};

use super::authorizer::{Kind, Phase};
use super::description::TriedWrite;
use super::session::Fault;
use super::{Database, Databases, values};
use crate::error::{Error, Result};
use crate::value::{Map, Value};

const TABLE_NAMES: &str = r"SELECT name FROM sqlite_schema
    WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";

/// What a statement did.
#[derive(Default)]
pub(crate) struct Executed {
    pub(crate) rows_affected: usize,
    pub(crate) last_id: i64,
    pub(super) rows: Vec<Map>,
}

/// A statement that a builtin wants run once for each list of parameters, up to the first failure.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) text: &'a str,
    pub(super) batch: &'a [&'a [Value]],
    pub(super) answer: Answer,
}

/// What the builtin gives to the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Rows,
    CountAndId,
    Count,
}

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
        let database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        let session = &database.session;
        let names = session.during(Phase::Trusted, || read_table_names(session.trusted()));
        names.map_err(|fault| self.failed_in(&database, fault))
    }

    pub(super) fn perform(&self, request: Request) -> Result<Executed> {
        let mut database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        let is_on_trial = self.is_on_trial(&database);
        // A placeholder can answer a query or hold a trial. Any other statement needs the real file.
        if database.is_placeholder && !is_on_trial && !self.leaves_no_trace(&database, request)? {
            self.materialise(&mut database)?;
        }
        let (mut statement, kind) = self.compile(&database, request)?;
        let writes = !statement.readonly() || kind == Kind::Optimize;

        if !is_on_trial {
            let announce = || if writes { self.announce(&database) } else { Ok(()) };
            return self.run_batch(&database, &mut statement, request, announce);
        }
        let makes_file = database.is_placeholder && !kind.is_ordinary();
        let is_step = (writes || makes_file) && !request.batch.is_empty();
        if !is_step {
            return self.run_batch(&database, &mut statement, request, || Ok(()));
        }
        if database.is_in_transaction() {
            let executed = self.run_batch(&database, &mut statement, request, || Ok(()))?;
            let tried = TriedWrite::new(request, kind, &executed);
            self.gate.connections.tried_writes.borrow_mut().push(tried);
            return Ok(executed);
        }

        // Nobody is asked to confirm parameters that would be refused.
        for parameters in request.batch {
            self.bind(&mut statement, parameters)?;
        }
        drop(statement);
        drop(database);
        if kind.can_be_counted() { self.try_alone(request) } else { self.ask_untried(request) }
    }

    /// Calls `announce` once, when the first list of parameters has been accepted.
    pub(super) fn run_batch(
        &self,
        database: &Database,
        statement: &mut Statement,
        request: Request,
        announce: impl Fn() -> Result<()>,
    ) -> Result<Executed> {
        let connection = database.session.trusted();
        let mut executed = Executed::default();
        for (position, parameters) in request.batch.iter().enumerate() {
            if let Err(refusal) = self.bind(statement, parameters) {
                // The rows before this one have run, and half of a batch must not be kept.
                if position > 0 {
                    database.note_failure(&refusal);
                }
                return Err(refusal);
            }
            // A batch is one step, however many rows it has.
            if position == 0 {
                announce()?;
            }
            let before = connection.total_changes();
            executed.rows = self.run(database, statement, parameters)?;
            // After a statement of another kind, the count is still that of the one before.
            if connection.total_changes() != before {
                executed.rows_affected += connection.changes() as usize;
            }
        }
        executed.last_id = connection.last_insert_rowid();
        Ok(executed)
    }

    /// Whether a statement changes neither the database nor its connection.
    fn leaves_no_trace(&self, database: &Database, request: Request) -> Result<bool> {
        let (statement, kind) = self.compile(database, request)?;
        Ok(kind.is_ordinary() && statement.readonly())
    }

    pub(super) fn compile<'d>(
        &self,
        database: &'d Database,
        request: Request,
    ) -> Result<(Statement<'d>, Kind)> {
        let compiled = database.session.compile(request.text);
        let (statement, kind) = compiled.map_err(|fault| match fault {
            Fault::Refused(_) => self.failed(fault),
            Fault::Sqlite(_) => self.failed_in(database, fault),
        })?;
        // A pragma may echo its setting, and `ALTER` checks the table by a query of its own.
        if request.answer != Answer::Rows && kind.is_ordinary() && statement.column_count() > 0 {
            fail!("{}: the statement gives rows; use sql for SELECT and RETURNING", self.builtin);
        }
        Ok((statement, kind))
    }

    fn bind(&self, statement: &mut Statement, parameters: &[Value]) -> Result<()> {
        let builtin = self.builtin;
        let wanted = statement.parameter_count();
        let given = parameters.len();
        if given != wanted {
            fail!("{builtin}: wrong number of parameters: the statement has {wanted}, got {given}");
        }
        for (number, parameter) in (1_usize..).zip(parameters) {
            let Some(bound) = values::to_sql(parameter) else {
                fail!("{builtin}: parameter {number} cannot be a {}", parameter.type_name())
            };
            statement.raw_bind_parameter(number, bound).map_err(|fault| self.failed(fault))?;
        }
        Ok(())
    }

    /// Asks a supervisor's leave for a write to a file. A transaction asks once for all of its own.
    fn announce(&self, database: &Database) -> Result<()> {
        let Some(file) = database.writable_file() else { return Ok(()) };
        if !self.gate.mode.is_rehearsal() && !database.is_announced.get() {
            self.announce_write(file)?;
            database.session.hold_back(false);
        }
        // Outside a transaction the leave is used up, and the next statement asks again.
        database.is_announced.set(database.is_in_transaction());
        Ok(())
    }

    fn run(
        &self,
        database: &Database,
        statement: &mut Statement,
        parameters: &[Value],
    ) -> Result<Vec<Map>> {
        let rows = database.session.during(Phase::Running, || values::rows(statement));
        rows.map_err(|fault| self.failed_in(database, values::conceal(fault, parameters)))
    }

    /// The error of a statement that reached the database, which spoils the transaction under way.
    fn failed_in(&self, database: &Database, fault: Fault) -> Error {
        let error = self.failed(fault);
        database.note_failure(&error);
        error
    }
}

fn read_table_names(connection: &Connection) -> rusqlite::Result<Vec<Value>> {
    let mut statement = connection.prepare(TABLE_NAMES)?;
    let names = statement.query_map([], |row| row.get_ref(0).map(values::from_sql))?;
    names.collect()
}
