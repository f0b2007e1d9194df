//! PostgreSQL as an [`Engine`].
//!
//! Invariant: a connection that was opened read-only stays so, whatever is granted later.

use std::cell::RefCell;
use std::rc::Rc;

use synsema_bytecode::capability::Use;
use synsema_bytecode::escape::visible;

use super::link::{self, Fault};
use super::mock::{self, MockDatabase};
use super::syntax::Sql;
use super::{ServerUrl, read_only, trial};
use crate::error::{Cause, Result};
use crate::gate::database::Databases;
use crate::gate::database::engine::{
    Access, Answer, Attempt, Engine, Executed, Failure, Nesting, Request, Tried,
};
use crate::gate::postgres::{Connection, SqlState};
use crate::value::Value;

const TABLE_NAMES: &str = "SELECT tablename FROM pg_catalog.pg_tables \
    WHERE schemaname = ANY (pg_catalog.current_schemas(false)) ORDER BY tablename";

/// The tests of a rehearsal all use one.
pub(super) type SharedConnection = Rc<RefCell<Connection>>;

#[derive(Clone)]
pub(super) struct Postgres {
    url: ServerUrl,
    wanted: Use,
    access: Access,
    /// Under tests there is none until a statement needs one.
    connection: Option<SharedConnection>,
}

impl Postgres {
    pub(super) fn new(url: ServerUrl, access: Access) -> Self {
        Self { wanted: url.to_use(), url, access, connection: None }
    }

    /// The connection that statements go to, unless a test is to answer them.
    pub(super) fn connect_if_needed(
        &mut self,
        call: &Databases,
    ) -> Result<Option<SharedConnection>> {
        let gate = call.gate;
        if gate.mode.is_rehearsal() {
            let Some(config) = &gate.host().test_database else { return Ok(None) };
            self.connection = Some(gate.connections.test_server.connection(call, config)?);
        } else if gate.mock_database().is_some_and(MockDatabase::has_answers) {
            return Ok(None);
        } else if self.connection.is_none() {
            self.connection =
                Some(Rc::new(RefCell::new(call.connect_to_server(&self.url, self.access)?)));
        }
        Ok(self.connection.clone())
    }

    /// Does `work` on the server, or else makes its result from a test's answer by `mocked`.
    fn send<T>(
        &mut self,
        call: &Databases,
        request: Request,
        mocked: impl FnOnce(Executed) -> T,
        work: impl FnOnce(&mut Connection, &Sql) -> Result<T, Fault>,
    ) -> Result<T, Failure> {
        let failed = |fault: Fault| fault.into_failure(call.builtin);
        let sql = Sql::read(request.text).map_err(|why| failed(Fault::Refused(why.to_owned())))?;
        let mock = call.gate.mock_database();
        if let Some(connection) = self.connect_if_needed(call).map_err(Failure::Refused)? {
            let outcome = work(&mut connection.borrow_mut(), &sql);
            if let Some(mock) = mock
                && !matches!(outcome, Err(Fault::Refused(_)))
            {
                mock.record(request);
            }
            return outcome.map_err(failed);
        }

        mock::check_parameters(&sql, request).map_err(failed)?;
        let answer = mock.inspect(|mock| mock.record(request)).and_then(|mock| mock.run(request));
        // Fatal, so that no test passes by catching it.
        answer.map(mocked).ok_or_else(|| {
            let message =
                format!("{}: no `test_sql` answers {}", call.builtin, visible(request.text));
            Failure::Failed(Cause::Fatal(message).into())
        })
    }

    /// Runs the script for a level of this nesting. Where a test answers, there is no transaction.
    fn control(
        &self,
        call: &Databases,
        nesting: Nesting,
        outermost: &str,
        inner: &str,
    ) -> Result<()> {
        let Some(connection) = &self.connection else { return Ok(()) };
        // A rehearsal is all one transaction, which must never be committed.
        let is_own = nesting == Nesting::Outermost && !call.gate.mode.is_rehearsal();
        match connection.borrow_mut().run_script(if is_own { outermost } else { inner }) {
            Ok(_) => Ok(()),
            Err(cause) => Err(Fault::from(cause).into_failure(call.builtin).into_error()),
        }
    }
}

impl Engine for Postgres {
    fn permit(&self, call: &Databases) -> Result<Access> {
        let granted = call.permit(&self.wanted)?;
        Ok(if granted == Access::ReadWrite { self.access } else { Access::ReadOnly })
    }

    fn target(&self) -> Option<&str> {
        self.wanted.scope().filter(|_| self.access == Access::ReadWrite)
    }

    fn server(&self) -> Option<&str> {
        self.wanted.scope()
    }

    fn run(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure> {
        self.send(
            call,
            request,
            |executed| executed,
            |connection, sql| {
                let run =
                    |connection: &mut Connection| Ok(link::run(connection, sql, request)?.executed);
                // A statement that fails must not end the transaction that a rehearsal runs in.
                if call.gate.mode.is_rehearsal() {
                    link::under_savepoint(connection, run)
                } else {
                    run(connection)
                }
            },
        )
    }

    fn run_read_only(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure> {
        self.send(
            call,
            request,
            |executed| executed,
            |connection, sql| {
                Ok(read_only::run(connection, |connection| link::run(connection, sql, request))?
                    .executed)
            },
        )
    }

    fn attempt(&mut self, call: &Databases, request: Request) -> Result<Attempt, Failure> {
        self.send(call, request, Attempt::Done, |connection, sql| {
            match read_only::run(connection, |connection| link::run(connection, sql, request)) {
                Ok(ran) => Ok(Attempt::Done(ran.executed)),
                Err(Fault::Wrote) => Ok(Attempt::Writes),
                Err(Fault::Client(cause)) => match cause.state() {
                    Some(SqlState::ReadOnlyTransaction) => Ok(Attempt::Writes),
                    // Inside the program's own transaction it could not run at all, so it is no step.
                    Some(SqlState::InsideTransaction) if !connection.is_in_transaction() => {
                        Ok(Attempt::CannotBeTried)
                    }
                    _ => Err(cause.into()),
                },
                Err(refusal) => Err(refusal),
            }
        })
    }

    fn try_write(&mut self, call: &Databases, request: Request) -> Result<Tried, Failure> {
        let mocked = |executed| Tried { executed, changed_rows: None, returned: Vec::new() };
        self.send(call, request, mocked, |connection, sql| {
            trial::try_write(connection, sql, request)
        })
    }

    fn table_names(&mut self, call: &Databases) -> Result<Vec<Value>, Failure> {
        let request = Request { text: TABLE_NAMES, batch: &[&[]], answer: Answer::Rows };
        Ok(self.run_read_only(call, request)?.cells())
    }

    fn begin(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        self.connect_if_needed(call)?;
        self.control(call, nesting, "BEGIN", "SAVEPOINT level")
    }

    fn commit(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        self.control(call, nesting, read_only::COMMIT, "RELEASE level")
    }

    fn roll_back(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        self.control(call, nesting, "ROLLBACK", "ROLLBACK TO level; RELEASE level")
    }

    fn is_idle(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| !connection.borrow().is_in_transaction())
    }

    fn check_deferred_constraints(&mut self, call: &Databases) -> Result<()> {
        let script = "SET CONSTRAINTS ALL IMMEDIATE";
        self.control(call, Nesting::Outermost, script, script)
    }

    fn copy_for_test(&mut self, _call: &Databases) -> Result<Box<dyn Engine>> {
        Ok(Box::new(self.clone()))
    }
}
