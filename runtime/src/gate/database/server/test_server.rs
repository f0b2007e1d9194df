//! The database that a host lends to a rehearsal, in place of every server that its program names.
//!
//! Invariant: its one connection is inside a transaction from the start, and that is never committed.

use std::cell::{Cell, RefCell};
use std::fs;
use std::rc::Rc;

use synsema_bytecode::escape::visible;

use super::engine::SharedConnection;
use crate::error::{Cause, Error, Result};
use crate::gate::database::Databases;
use crate::gate::postgres::{Config, Connection};

#[derive(Default)]
pub(in crate::gate::database) struct TestServer {
    /// It outlives a `db_close`, so that a test finds its own rows when it opens the database again.
    connection: RefCell<Option<SharedConnection>>,
    has_begun_test: Cell<bool>,
}

impl TestServer {
    /// Takes back what the test before has done, and keeps what the top level did.
    pub(in crate::gate::database) fn begin_test(&self) -> Result<()> {
        let is_first = !self.has_begun_test.replace(true);
        let Some(connection) = &*self.connection.borrow() else { return Ok(()) };
        let script = if is_first { "SAVEPOINT test" } else { "ROLLBACK TO test" };
        connection.borrow_mut().run_script(script).map_err(unusable)?;
        Ok(())
    }

    pub(super) fn connection(&self, call: &Databases, config: &Config) -> Result<SharedConnection> {
        if let Some(connection) = &*self.connection.borrow() {
            return Ok(Rc::clone(connection));
        }
        let mut connection = connect(call, config)?;
        let script = if self.has_begun_test.get() { "BEGIN; SAVEPOINT test" } else { "BEGIN" };
        connection.run_script(script).map_err(unusable)?;
        let connection = Rc::new(RefCell::new(connection));
        self.connection.replace(Some(Rc::clone(&connection)));
        Ok(connection)
    }
}

/// The host has chosen this URL, so it needs no grant.
fn connect(call: &Databases, config: &Config) -> Result<Connection> {
    let read =
        |path| fs::read(path).map_err(|cause| unusable(format!("cannot read {path}: {cause}")));
    let roots = config.root_certificates.as_ref().map(read).transpose()?;
    call.connect_with(config, roots.as_deref(), |_| true).map_err(unusable)
}

/// Fatal, so that no test passes by catching it.
fn unusable(cause: impl ToString) -> Error {
    Cause::Fatal(format!("cannot use the tests' database: {}", visible(&cause.to_string()))).into()
}
