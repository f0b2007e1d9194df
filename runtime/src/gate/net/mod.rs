//! HTTP and HTTPS.
//!
//! Invariant: a host is judged before it is looked up, since a look-up is itself a message. It is
//! looked up once, each address is judged, and only those that pass can be connected to.

mod client;
mod delivery;
mod description;
mod head;
mod mock;
mod request;
mod resolve;
pub(super) mod roots;
mod rules;
mod secrets;
mod socket;
#[cfg(test)]
mod tests;

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use synsema_bytecode::capability::{Endpoint, Use};

pub(crate) use client::MAX_BODY_BYTES;
pub(crate) use delivery::Sending;
pub(crate) use description::ShownRequest;
pub(crate) use mock::{MockAnswer, MockServers};
pub(crate) use request::Request;
pub use resolve::keep_to_linked_name_services;

use self::client::Client;
use self::delivery::Delivery;
use self::head::{MAX_HEAD_BYTES, MAX_INTERIM_RESPONSES};
use self::resolve::Lookup;
use super::Gate;
use crate::error::Result;

impl Gate {
    /// Judges a request, and readies it to be sent. A denial is an error; a [`Failure`] is an outcome.
    pub(crate) fn send<'a>(&self, builtin: &str, request: &'a Request) -> Result<Sending<'a>> {
        let endpoint = request.endpoint();
        let wanted = Use::net(&endpoint);
        // The use is recorded as granted only once the request's secrets have passed too.
        self.check(builtin, &wanted)?;
        self.check_request_rules(builtin, request)?;
        request.check_bindings(builtin, &endpoint)?;
        self.permit(builtin, &wanted)?;

        // A test's fixture answers only now, so that a test meets the same denials as a real call.
        if let Some(outcome) = self.fixed_response(builtin, request)? {
            return Ok(Sending::Answered(outcome));
        }
        // A request cannot be taken back, so the supervisor and the log hear of it first.
        self.ask_to_send(request)?;
        self.note_if_private(&wanted)?;
        self.record_secrets(request, &endpoint)?;
        let network = self.network.get_or_init(Network::new).clone();
        Ok(Sending::Pending(Delivery { request, network, grants: self.net_grants() }))
    }
}

/// Looks up a host that has been judged, for a connection that is no request.
pub(super) fn addresses_of(host: &url::Host, timeout: Duration) -> Result<Vec<IpAddr>, Failure> {
    let lookup: Lookup = Arc::new(resolve::system_lookup);
    resolve::addresses(host, &lookup, timeout)
}

/// What the gate would judge for a URL, and the URL that the client would be given. Nothing is sent.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub fn read_url(url: &str) -> Option<(Endpoint, Option<ureq::http::Uri>)> {
    let request = Request::new("GET", url).ok()?;
    if request.port().is_none() {
        return Some((request.endpoint(), None));
    }
    let uri = request.head().uri_ref().cloned();
    Some((request.endpoint(), uri))
}

/// Built at the first request, so that a run which makes none pays nothing.
#[derive(Clone)]
pub(super) struct Network {
    lookup: Lookup,
    client: Client,
}

impl Network {
    fn new() -> Self {
        Self { lookup: Arc::new(resolve::system_lookup), client: Client::new(MAX_BODY_BYTES) }
    }
}

/// What a server answered, whatever its status.
#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    /// In order, with each name once and in the server's letter case.
    pub(crate) headers: Vec<(String, String)>,
    /// As it came, compressed or not.
    pub(crate) body: Vec<u8>,
}

/// Why a request that was granted got no response.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("only http and https URLs can be requested")]
    Scheme,
    #[error("cannot resolve {0}: {1}")]
    Unresolved(String, io::Error),
    #[error("{0} leads to a private address, which only a grant that names it can reach")]
    Private(Endpoint),
    #[error("the request timed out")]
    TimedOut,
    #[error("the response's head is larger than {} MiB", MAX_HEAD_BYTES >> 20)]
    LargeHead,
    #[error("the response's body is larger than {} MiB", MAX_BODY_BYTES >> 20)]
    LargeBody,
    #[error("the server sent more than {MAX_INTERIM_RESPONSES} interim responses")]
    TooManyInterim,
    #[error("the request failed: {0}")]
    Transport(io::Error),
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::TimedOut,
            ureq::Error::LargeResponseHeader(..) => Self::LargeHead,
            other => Self::Transport(other.into_io()),
        }
    }
}
