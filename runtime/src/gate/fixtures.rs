//! What a test has put in place of variables and servers.
//!
//! Invariant: a fixture is looked at only after the use has been judged, so it grants nothing.

use std::collections::HashMap;

use super::Gate;
use super::files::Stage;
use super::net::{Request, Response};
use crate::error::{Cause, Result};

#[derive(Default)]
pub(crate) struct Fixtures {
    variables: HashMap<String, String>,
    responses: HashMap<String, Response>,
    /// The writes of the top level, which every test starts from.
    set_up: Stage,
}

impl Fixtures {
    pub(crate) fn set_variable(&mut self, name: &str, value: String) {
        self.variables.insert(name.to_owned(), value);
    }

    pub(crate) fn set_response(&mut self, request: &Request, response: Response) {
        self.responses.insert(request.uri(), response);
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

    /// The test's answer to a request. A rehearsal has no other, and must not be able to hide that.
    pub(super) fn fixed_response(
        &self,
        builtin: &str,
        request: &Request,
    ) -> Result<Option<Response>> {
        if let Some(fixtures) = &self.fixtures
            && let Some(response) = fixtures.responses.get(&request.uri())
        {
            return Ok(Some(response.clone()));
        }
        if self.mode.is_rehearsal() {
            let uri = request.uri();
            let message = format!("{builtin}: no `test_response` answers {uri}");
            return Err(Cause::Fatal(message).into());
        }
        Ok(None)
    }
}
