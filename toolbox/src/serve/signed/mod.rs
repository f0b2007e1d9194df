//! Lampson's signed remote calls, over HTTP.
//!
//! Invariant: a tool runs only for a request whose signature holds and whose call id was just
//! recorded for the first time.

mod message;
mod receiver;
mod signature;

use std::net::SocketAddr;

use hyper::Uri;

use crate::model::Identity;
use crate::serve::http::{self, HttpError};
use crate::serve::operations::{Operations, Operator};
use crate::toolbox::Calls;
use receiver::Receiver;
use signature::Verifier;

/// A server for Lampson's signed calls. What it is started with, no request can change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SignedServer {
    /// The tools to serve.
    pub calls: Calls,
    /// Where to listen.
    pub address: SocketAddr,
    /// The public URL, exactly as Lampson signs it.
    pub url: String,
    /// The variable that holds the signing secret, or several, one to a line. No tool is given it.
    pub secret_variable: String,
    /// Whom the calls are made for.
    pub caller: Identity,
    /// How it is watched, and whom it tells of changes.
    pub operations: Operations,
}

impl SignedServer {
    /// A server for which each call's ctx says whom it is for.
    pub fn new(calls: Calls, address: SocketAddr, url: String, secret_variable: String) -> Self {
        Self {
            calls,
            address,
            url,
            secret_variable,
            caller: Identity::FromCtx,
            operations: Operations::default(),
        }
    }

    /// Answers signed calls until SIGTERM or SIGINT, then finishes those in flight. `tell` is given
    /// lines for the operator, of which the first has the address that was bound.
    pub fn serve(self, tell: fn(&str)) -> Result<(), HttpError> {
        let url = self.url.parse::<Uri>().unwrap_or_default();
        if !matches!(url.scheme_str(), Some("http" | "https")) {
            return Err(HttpError::BadUrl(self.url));
        }
        self.verifier()?;
        self.calls.open_store()?;
        let refusal = self.calls.first_refusal(&self.caller);
        let operator = Operator::new(&self.calls, &self.operations, tell)?;
        http::serve(self.address, Receiver::new(self, &operator), refusal, operator)
    }

    /// It is made for each request, so that a secret can be changed while the server runs.
    fn verifier(&self) -> Result<Verifier<'_>, HttpError> {
        let variables = self.calls.variables()?;
        let secrets = variables.text(&self.secret_variable).unwrap_or_default();
        Verifier::new(&self.url, secrets)
            .ok_or_else(|| HttpError::NoSecret(self.secret_variable.clone()))
    }
}
