//! Running a program's statements.
//!
//! Invariant: a statement that fails in SQLite spoils the transaction under way. One that is refused
//! here never reached the database, and spoils nothing.

use rusqlite::{Connection, Statement};

use super::authorizer::{Kind, Phase};
use super::session::Fault;
use super::{Database, Databases, values};
use crate::error::{Error, Result};
use crate::value::Value;

const TABLE_NAMES: &str = r"SELECT name FROM sqlite_schema
    WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";

/// What a statement with no rows did.
pub(crate) struct Executed {
    pub(crate) rows_affected: usize,
    pub(crate) last_id: i64,
}

/// Whether the caller has a use for rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rows {
    Wanted,
    Refused,
}

impl Databases<'_> {
    /// Gives a statement's rows, as maps.
    pub(crate) fn query(&self, text: &str, parameters: &[Value]) -> Result<Vec<Value>> {
        self.with_statement(text, Rows::Wanted, |database, statement, writes| {
            self.bind(statement, parameters)?;
            if writes {
                self.announce(database)?;
            }
            self.run(database, statement, parameters)
        })
    }

    /// Runs a statement once for each list of parameters, up to the first failure.
    pub(crate) fn execute(&self, text: &str, batch: &[&[Value]]) -> Result<Executed> {
        self.with_statement(text, Rows::Refused, |database, statement, writes| {
            let connection = database.session.trusted();
            let mut rows_affected = 0;
            for (position, parameters) in batch.iter().enumerate() {
                if let Err(refusal) = self.bind(statement, parameters) {
                    // The rows before this one have run, and half of a batch must not be kept.
                    if position > 0 {
                        database.note_failure(&refusal);
                    }
                    return Err(refusal);
                }
                // A batch is one step, however many rows it has.
                if writes && position == 0 {
                    self.announce(database)?;
                }
                let before = connection.total_changes();
                self.run(database, statement, parameters)?;
                // After a statement of another kind, the count is still that of the one before.
                if connection.total_changes() != before {
                    rows_affected += connection.changes() as usize;
                }
            }
            Ok(Executed { rows_affected, last_id: connection.last_insert_rowid() })
        })
    }

    pub(crate) fn table_names(&self) -> Result<Vec<Value>> {
        let database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        let session = &database.session;
        let names = session.during(Phase::Trusted, || read_table_names(session.trusted()));
        names.map_err(|fault| self.failed_in(&database, fault))
    }

    /// Compiles a statement for `work`, which is also told whether it writes.
    fn with_statement<T>(
        &self,
        text: &str,
        rows: Rows,
        work: impl FnOnce(&Database, &mut Statement, bool) -> Result<T>,
    ) -> Result<T> {
        let mut database = self.permitted()?;
        self.require_sound_transaction(&database)?;
        // A placeholder can answer a query. Any other statement needs the real file.
        if database.is_placeholder && !self.leaves_no_trace(&database, text, rows)? {
            self.materialise(&mut database)?;
        }
        let (mut statement, kind) = self.compile(&database, text, rows)?;
        let writes = !statement.readonly() || kind == Kind::Optimize;
        work(&database, &mut statement, writes)
    }

    /// Whether a statement changes neither the database nor its connection.
    fn leaves_no_trace(&self, database: &Database, text: &str, rows: Rows) -> Result<bool> {
        let (statement, kind) = self.compile(database, text, rows)?;
        Ok(kind == Kind::Other && statement.readonly())
    }

    fn compile<'d>(
        &self,
        database: &'d Database,
        text: &str,
        rows: Rows,
    ) -> Result<(Statement<'d>, Kind)> {
        let (statement, kind) = database.session.compile(text).map_err(|fault| match fault {
            Fault::Refused(_) => self.failed(fault),
            Fault::Sqlite(_) => self.failed_in(database, fault),
        })?;
        // A pragma may echo its setting, and `ALTER` checks the table by a query of its own.
        if rows == Rows::Refused && kind == Kind::Other && statement.column_count() > 0 {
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
        // A database in memory leaves no trace, and SQLite itself refuses to write a read-only one.
        let Some(file) = &database.origin.file else { return Ok(()) };
        if !file.is_writable() {
            return Ok(());
        }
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
    ) -> Result<Vec<Value>> {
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
