//! What a test has put in place of variables, servers and the clock.
//!
//! Invariant: a fixture is looked at only after the use has been judged, so it grants nothing.

use std::cell::Cell;
use std::collections::HashMap;

use super::Gate;
use super::database::MockDatabase;
use super::files::Stage;
use super::net::{Failure, MockServers, Request, Response};
use crate::error::{Cause, Result};

#[derive(Default)]
pub(crate) struct Fixtures {
    variables: HashMap<String, String>,
    pub(crate) servers: MockServers,
    pub(crate) database: MockDatabase,
    /// In Unix seconds, once the test has set it.
    clock: Option<Cell<f64>>,
    /// The writes of the top level, which every test starts from.
    set_up: Stage,
}

impl Fixtures {
    pub(crate) fn set_variable(&mut self, name: &str, value: String) {
        self.variables.insert(name.to_owned(), value);
    }

    pub(crate) fn set_clock(&mut self, unix_seconds: f64) {
        self.clock = Some(Cell::new(unix_seconds));
    }
}

impl Gate {
    /// Starts a test, which inherits no fixture and no staged write from the one before.
    pub(crate) fn begin_test(&mut self) -> Result<()> {
        let set_up = match self.fixtures.take() {
            Some(previous_test) => previous_test.set_up,
            // Before the first test, the stage holds only what the top level wrote.
            None => self.stage.clone(),
        };
        self.stage = set_up.clone();
        self.fixtures = Some(Fixtures { set_up, ..Fixtures::default() });
        self.reset_databases()
    }

    /// The running test's fixtures, if a test is running.
    pub(crate) fn fixtures(&mut self) -> Option<&mut Fixtures> {
        self.fixtures.as_mut()
    }

    pub(super) fn fixed_variable(&self, name: &str) -> Option<String> {
        self.fixtures.as_ref()?.variables.get(name).cloned()
    }

    pub(super) fn mock_database(&self) -> Option<&MockDatabase> {
        self.fixtures.as_ref().map(|fixtures| &fixtures.database)
    }

    pub(super) fn fixed_clock(&self) -> Option<&Cell<f64>> {
        self.fixtures.as_ref()?.clock.as_ref()
    }

    /// The test's answer to a request. A rehearsal has no other, and must not be able to hide that.
    pub(super) fn fixed_response(
        &self,
        builtin: &str,
        request: &Request,
    ) -> Result<Option<Result<Response, Failure>>> {
        if let Some(fixtures) = &self.fixtures
            && let Some(outcome) = fixtures.servers.receive(request)
        {
            return Ok(Some(outcome));
        }
        if self.mode.is_rehearsal() {
            let uri = request.uri();
            let mut message = format!("{builtin}: no `test_response` answers {uri}");
            if self.fixtures.as_ref().is_some_and(|fixtures| fixtures.servers.knows(&uri)) {
                message += &format!(" for the method {}", request.method());
            }
            return Err(Cause::Fatal(message).into());
        }
        Ok(None)
    }
}
