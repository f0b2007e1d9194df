//! One of a program's statements in SQLite.

use rusqlite::Statement;

use super::authorizer::{Kind, Phase};
use super::session::{Fault, Session};
use super::values;
use crate::error::{Error, Result};
use crate::gate::database::Databases;
use crate::gate::database::engine::{Answer, Executed, Failure, Request};
use crate::value::Value;

pub(super) struct Compiled<'a> {
    call: &'a Databases<'a>,
    session: &'a Session,
    request: Request<'a>,
    statement: Statement<'a>,
    pub(super) kind: Kind,
}

impl<'a> Compiled<'a> {
    pub(super) fn new(
        call: &'a Databases<'a>,
        session: &'a Session,
        request: Request<'a>,
    ) -> Result<Self, Failure> {
        let (statement, kind) = session.compile(request.text).map_err(|fault| match fault {
            Fault::Refused(_) => Failure::Refused(call.failed(fault)),
            Fault::Sqlite(_) => Failure::Failed(call.failed(fault)),
        })?;
        // A pragma may echo its setting, and `ALTER` checks the table by a query of its own.
        if request.answer != Answer::Rows && kind.is_ordinary() && statement.column_count() > 0 {
            let message = format!(
                "{}: the statement gives rows; use sql for SELECT and RETURNING",
                call.builtin
            );
            return Err(Failure::Refused(Error::new(message)));
        }
        Ok(Self { call, session, request, statement, kind })
    }

    pub(super) fn writes(&self) -> bool {
        !self.statement.readonly() || self.kind == Kind::Optimize
    }

    /// Runs it for each list of parameters.
    pub(super) fn run(&mut self) -> Result<Executed, Failure> {
        let connection = self.session.trusted();
        let mut executed = Executed::default();
        for (position, parameters) in self.request.batch.iter().enumerate() {
            match self.bind(parameters) {
                Ok(()) => {}
                Err(refusal) if position == 0 => return Err(Failure::Refused(refusal)),
                // The rows before this one have run, and half of a batch must not be kept.
                Err(refusal) => return Err(Failure::Failed(refusal)),
            }
            let before = connection.total_changes();
            let rows = self.session.during(Phase::Running, || values::rows(&mut self.statement));
            executed.rows = rows.map_err(|fault| {
                Failure::Failed(self.call.failed(values::conceal(fault, parameters)))
            })?;
            // After a statement of another kind, the count is still that of the one before.
            if connection.total_changes() != before {
                executed.rows_affected += connection.changes() as usize;
            }
        }
        executed.last_id = connection.last_insert_rowid();
        Ok(executed)
    }

    pub(super) fn bind(&mut self, parameters: &[Value]) -> Result<()> {
        let builtin = self.call.builtin;
        let wanted = self.statement.parameter_count();
        let given = parameters.len();
        if given != wanted {
            fail!("{builtin}: wrong number of parameters: the statement has {wanted}, got {given}");
        }
        for (number, parameter) in (1_usize..).zip(parameters) {
            let Some(bound) = values::to_sql(parameter) else {
                fail!("{builtin}: parameter {number} cannot be a {}", parameter.type_name())
            };
            self.statement
                .raw_bind_parameter(number, bound)
                .map_err(|fault| self.call.failed(fault))?;
        }
        Ok(())
    }
}
