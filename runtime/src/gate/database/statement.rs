//! Running a program's statements.

use rusqlite::Statement;

use super::authorizer::{Kind, Phase};
use super::transaction::ROLLED_BACK;
use super::{Database, Databases, values};
use crate::error::Result;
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
            self.announce(database, writes)?;
            self.run(database, statement, parameters)
        })
    }

    /// Runs a statement once for each list of parameters, up to the first failure.
    pub(crate) fn execute(&self, text: &str, batch: &[&[Value]]) -> Result<Executed> {
        self.with_statement(text, Rows::Refused, |database, statement, writes| {
            let (connection, mut rows_affected) = (database.session.trusted(), 0);
            for (position, parameters) in batch.iter().enumerate() {
                self.bind(statement, parameters)?;
                self.announce(database, writes && position == 0)?;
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
        let names = database.session.trusted().prepare(TABLE_NAMES).and_then(|mut it| {
            it.query_map([], |row| row.get_ref(0).map(values::from_sql))?.collect()
        });
        names.map_err(|it| self.failed(it))
    }

    /// Compiles a statement for `work`, which is also told whether it writes. Any failure counts
    /// against the transaction under way.
    fn with_statement<T>(
        &self,
        text: &str,
        rows: Rows,
        work: impl FnOnce(&Database, &mut Statement, bool) -> Result<T>,
    ) -> Result<T> {
        let mut database = self.permitted()?;
        let attempt = || {
            if database.has_lost_transaction() {
                fail!("{}: {ROLLED_BACK}", self.builtin);
            }
            if database.is_stand_in && !self.leaves_no_trace(&database, text, rows)? {
                self.materialise(&mut database)?;
            }
            let (mut statement, kind) = self.compile(&database, text, rows)?;
            let writes = !statement.readonly() || kind == Kind::Optimize;
            work(&database, &mut statement, writes)
        };
        let result = attempt();
        result.inspect_err(|_| database.note_failure())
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
        let (statement, kind) = database.session.compile(text).map_err(|it| self.failed(it))?;
        // A pragma may echo its setting, and `ALTER` checks the table by a query of its own.
        if rows == Rows::Refused && kind == Kind::Other && statement.column_count() > 0 {
            fail!("{}: the statement gives rows; use sql for SELECT and RETURNING", self.builtin);
        }
        Ok((statement, kind))
    }

    fn bind(&self, statement: &mut Statement, parameters: &[Value]) -> Result<()> {
        let (builtin, wanted, given) =
            (self.builtin, statement.parameter_count(), parameters.len());
        if given != wanted {
            fail!("{builtin}: wrong number of parameters: the statement has {wanted}, got {given}");
        }
        for (number, parameter) in (1_usize..).zip(parameters) {
            let Some(bound) = values::to_sql(parameter) else {
                fail!("{builtin}: parameter {number} cannot be a {}", parameter.type_name())
            };
            statement.raw_bind_parameter(number, bound).map_err(|it| self.failed(it))?;
        }
        Ok(())
    }

    /// Asks a supervisor's leave for a write to a file. A transaction asks once for all of its own.
    fn announce(&self, database: &Database, writes: bool) -> Result<()> {
        let Some(file) = database.origin.file.as_ref().filter(|it| it.is_writable()) else {
            return Ok(());
        };
        if writes && !self.gate.mode.is_rehearsal() && !database.is_announced.get() {
            self.announce_write(file)?;
            database.session.hold_back(false);
        }
        if writes {
            database.is_announced.set(!database.levels.is_empty());
        }
        Ok(())
    }

    fn run(
        &self,
        database: &Database,
        statement: &mut Statement,
        parameters: &[Value],
    ) -> Result<Vec<Value>> {
        let rows = database.session.during(Phase::Running, || values::rows(statement));
        rows.map_err(|fault| self.failed(values::conceal(fault, parameters)))
    }
}
