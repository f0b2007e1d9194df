//! The servers that a test stands in for, and the requests that it has made.
//!
//! Invariant: a request is remembered without its secrets, since `synsema test` may hold real ones.

use std::cell::{Ref, RefCell};
use std::collections::{HashMap, VecDeque};

use super::{Failure, Request, Response, ShownRequest};

#[derive(Clone)]
pub(crate) enum MockAnswer {
    Response(Response),
    Timeout,
}

#[derive(Default)]
pub(crate) struct MockServers {
    /// By URL.
    routes: RefCell<HashMap<String, Route>>,
    received: RefCell<Vec<ShownRequest>>,
}

/// The answers that are left for one URL.
#[derive(Default)]
struct Route {
    by_method: HashMap<String, VecDeque<MockAnswer>>,
    for_any_method: VecDeque<MockAnswer>,
}

impl MockServers {
    /// Sets the answers to requests with the URL and the method of this one.
    pub(crate) fn answer_method(&mut self, request: &Request, answers: Vec<MockAnswer>) {
        self.route(request).by_method.insert(request.method().to_owned(), answers.into());
    }

    /// Sets the answers to requests with the URL of this one, where their method has none.
    pub(crate) fn answer_any_method(&mut self, request: &Request, answers: Vec<MockAnswer>) {
        self.route(request).for_any_method = answers.into();
    }

    fn route(&mut self, request: &Request) -> &mut Route {
        self.routes.get_mut().entry(request.uri()).or_default()
    }

    /// The requests so far, answered here or not.
    pub(crate) fn received(&self) -> Ref<'_, Vec<ShownRequest>> {
        self.received.borrow()
    }

    /// Whether the URL has answers for some method.
    pub(in crate::gate) fn knows(&self, url: &str) -> bool {
        self.routes.borrow().contains_key(url)
    }

    /// Remembers a request, and gives its outcome if the test has set one.
    pub(in crate::gate) fn receive(&self, request: &Request) -> Option<Result<Response, Failure>> {
        self.received.borrow_mut().push(request.show());

        let mut routes = self.routes.borrow_mut();
        let route = routes.get_mut(&request.uri())?;
        let answers =
            route.by_method.get_mut(request.method()).unwrap_or(&mut route.for_any_method);
        // The last answer stays, to be given again.
        let answer = if answers.len() > 1 { answers.pop_front() } else { answers.front().cloned() };
        Some(match answer? {
            MockAnswer::Response(response) => Ok(response),
            MockAnswer::Timeout => Err(Failure::TimedOut),
        })
    }
}
