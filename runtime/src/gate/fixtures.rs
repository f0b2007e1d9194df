//! What a test has put in place of variables and servers.
//!
//! Invariant: a fixture is looked at only after the use has been judged, so it grants nothing.

use std::collections::HashMap;

use super::Gate;
use super::net::{Request, Response};

#[derive(Default)]
pub(crate) struct Fixtures {
    variables: HashMap<String, String>,
    responses: HashMap<String, Response>,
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
    /// Starts a test, which inherits no fixture from the one before.
    pub(crate) fn begin_test(&mut self) {
        self.fixtures = Some(Fixtures::default());
    }

    /// The running test's fixtures, if a test is running.
    pub(crate) fn fixtures(&mut self) -> Option<&mut Fixtures> {
        self.fixtures.as_mut()
    }

    pub(super) fn fixed_variable(&self, name: &str) -> Option<String> {
        self.fixtures.as_ref()?.variables.get(name).cloned()
    }

    pub(super) fn fixed_response(&self, request: &Request) -> Option<Response> {
        self.fixtures.as_ref()?.responses.get(&request.uri()).cloned()
    }
}
