//! One exchange with addresses that have been judged.
//!
//! Invariant: the client looks nothing up, follows no redirect, uses no proxy and keeps no
//! connection, so it reaches the addresses that it is handed and no other.

use std::io::Read;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::Agent;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::TlsConfig;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ChainedConnector, Connector, NextTimeout, RustlsConnector};

use super::head::{HeadRecorder, MAX_HEAD_BYTES};
use super::roots::root_certificates;
use super::socket::SocketConnector;
use super::{Failure, Request, Response};

pub(crate) const MAX_BODY_BYTES: u64 = 256 << 20;
/// The room in ureq's list of addresses.
const MAX_ADDRESSES: usize = 16;

/// A socket, and TLS over it if the URL asks for that.
pub(super) type Connectors = ChainedConnector<(), SocketConnector, RustlsConnector>;

#[derive(Clone)]
pub(super) struct Client {
    /// It loads the system's certificates at the first HTTPS request, and keeps them.
    connector: Arc<Connectors>,
    max_body_bytes: u64,
}

impl Client {
    pub(super) fn new(max_body_bytes: u64) -> Self {
        let connector = SocketConnector.chain(RustlsConnector::default());
        Self { connector: Arc::new(connector), max_body_bytes }
    }

    pub(super) fn exchange(
        &self,
        request: &Request,
        addresses: Vec<SocketAddr>,
        timeout: Duration,
    ) -> Result<Response, Failure> {
        let recorder = HeadRecorder::new(self.connector.clone());
        // Each request has an agent of its own, so no connection outlives the verdict on it.
        let agent = Agent::with_parts(config(timeout), recorder.clone(), PinnedResolver(addresses));
        let response = match request.body() {
            Some(body) => agent.run(request.head().body(body).map_err(ureq::Error::from)?),
            None => agent.run(request.head().body(()).map_err(ureq::Error::from)?),
        };
        // The recorder is asked first: if it ended the exchange, ureq's error does not say why.
        let headers = recorder.headers()?;
        let (head, body) = response?.into_parts();
        let body = self.read_body(body)?;
        Ok(Response { status: head.status.as_u16(), headers, body })
    }

    /// The buffer grows as bytes arrive, so a false `Content-Length` reserves nothing.
    fn read_body(&self, body: ureq::Body) -> Result<Vec<u8>, Failure> {
        if body.content_length().is_some_and(|length| length > self.max_body_bytes) {
            return Err(Failure::LargeBody);
        }
        let mut reader = body.into_reader();
        let mut bytes = Vec::new();
        let mut allowed = reader.by_ref().take(self.max_body_bytes);
        allowed.read_to_end(&mut bytes).map_err(ureq::Error::from)?;

        // One more byte tells a body that is too large from one that ends exactly at the limit.
        let excess = reader.read(&mut [0]).map_err(ureq::Error::from)?;
        if excess > 0 {
            return Err(Failure::LargeBody);
        }
        Ok(bytes)
    }
}

fn config(timeout: Duration) -> Config {
    Config::builder()
        // A proxy or a redirect would lead to a host that was not judged.
        .proxy(None)
        .max_redirects(0)
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        // `http_bytes` gives a body as it came, so no compression is asked for.
        .accept_encoding("")
        .user_agent(concat!("synsema/", env!("CARGO_PKG_VERSION")))
        .timeout_global(Some(timeout))
        .max_response_header_size(MAX_HEAD_BYTES)
        // A head must fit the buffer whole, and one that is too large must be seen to be.
        .input_buffer_size(MAX_HEAD_BYTES + 1)
        .tls_config(TlsConfig::builder().root_certs(root_certificates()).build())
        .build()
}

/// Answers with the judged addresses. TLS still verifies the name in the URL.
#[derive(Debug)]
struct PinnedResolver(Vec<SocketAddr>);

impl Resolver for PinnedResolver {
    fn resolve(
        &self,
        _: &Uri,
        _: &Config,
        _: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let mut addresses = self.empty();
        for &address in self.0.iter().take(MAX_ADDRESSES) {
            addresses.push(address);
        }
        Ok(addresses)
    }
}
