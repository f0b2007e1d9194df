//! A request that the gate has allowed, on its way to the server.
//!
//! Invariant: a [`Delivery`] holds all that is needed to judge an address, so it waits without the
//! gate, and under the layers that were in force when it was allowed.

use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use synsema_bytecode::capability::{Endpoint, is_private};

use super::{Failure, Network, Request, Response, resolve};
use crate::gate::permit::NetGrants;

/// What becomes of a request that was allowed.
pub(crate) enum Sending<'a> {
    /// A test has answered in the server's place.
    Answered(Result<Response, Failure>),
    Pending(Delivery<'a>),
}

pub(crate) struct Delivery<'a> {
    pub(super) request: &'a Request,
    pub(super) network: Network,
    pub(super) grants: NetGrants,
}

impl Delivery<'_> {
    /// Sends the request, and waits for the response.
    pub(crate) fn wait(self) -> Result<Response, Failure> {
        let started = Instant::now();
        let request = self.request;
        let endpoint = request.endpoint();
        let port = request.port().ok_or(Failure::Scheme)?;
        let Network { lookup, client } = &self.network;

        // The client is given addresses and not the name, so a second look-up cannot differ.
        let mut addresses = Vec::new();
        for address in resolve::addresses(request.host(), lookup, request.timeout())? {
            if self.may_connect(&endpoint, address) {
                addresses.push(SocketAddr::new(address, port));
            }
        }
        if addresses.is_empty() {
            return Err(Failure::Private(endpoint));
        }

        // One timeout covers the look-up and the exchange together.
        let time_left = request.timeout().saturating_sub(started.elapsed());
        client.exchange(request, addresses, time_left)
    }

    /// Judges an address that a granted endpoint resolved to.
    fn may_connect(&self, endpoint: &Endpoint, address: IpAddr) -> bool {
        if !is_private(address) {
            return true;
        }
        // Anyone can point a name at a private address, so a wildcard is not enough to reach one.
        self.grants.name_private(endpoint, address)
            && self.request.bindings_allow_private(endpoint, address)
    }
}
