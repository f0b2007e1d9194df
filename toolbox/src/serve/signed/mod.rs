//! Lampson's signed remote calls, over HTTP.
//!
//! Invariant: a tool runs only for a request whose signature holds and whose call id was just
//! recorded for the first time.

mod connections;
mod message;
mod receiver;
mod signature;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use hyper::Uri;
use tokio::runtime;
use tokio::signal::unix::{SignalKind, signal};

use crate::model::{Error, Identity};
use crate::serve::operator::OperatorLog;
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
    /// The variable that holds the signing secret. No tool is given it.
    pub secret_variable: String,
    /// Whom the calls are made for.
    pub caller: Identity,
}

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HttpError {
    /// The variable is missing, empty or not UTF-8.
    #[error("the variable `{0}` holds no signing secret")]
    NoSecret(String),
    /// Lampson would never sign this URL.
    #[error("`{0}` is not a whole URL, such as `https://shop.example/lampson/tools`")]
    BadUrl(String),
    /// The system refused the address, a thread or a signal handler.
    #[error("cannot serve at {0}: {1}")]
    System(SocketAddr, io::Error),
    /// The call ids have nowhere to be kept.
    #[error(transparent)]
    Store(#[from] Error),
}

impl SignedServer {
    /// A server for which each call's ctx says whom it is for.
    pub fn new(calls: Calls, address: SocketAddr, url: String, secret_variable: String) -> Self {
        Self { calls, address, url, secret_variable, caller: Identity::FromCtx }
    }

    /// Answers signed calls until SIGTERM or SIGINT, then finishes those in flight. `tell` is given
    /// lines for the operator, of which the first has the address that was bound.
    pub fn serve(self, tell: fn(&str)) -> Result<(), HttpError> {
        let verifier = self.verifier()?;
        self.calls.open_store()?;
        // It starts even with no tool to offer, since an approval can put that right while it runs.
        let refusal = match self.caller {
            Identity::Named(_) => self.calls.offer(&self.caller).err(),
            Identity::Unnamed | Identity::FromCtx => None,
        };
        let greet = |bound| {
            tell(&format!("listening on {bound}"));
            if let Some(refusal) = refusal {
                tell(&format!("warning: no tool is offered: {refusal}"));
            }
        };
        let address = self.address;
        let failed = |cause| HttpError::System(address, cause);
        let (_writer, log) = OperatorLog::start(tell).map_err(failed)?;
        let receiver = Receiver::new(self, verifier, log.clone());
        serve(address, receiver, greet, log).map_err(failed)
    }

    fn verifier(&self) -> Result<Verifier, HttpError> {
        let url = self.url.parse::<Uri>().unwrap_or_default();
        if !matches!(url.scheme_str(), Some("http" | "https")) {
            return Err(HttpError::BadUrl(self.url.clone()));
        }
        let secret = self.calls.variables().text(&self.secret_variable).unwrap_or_default();
        Verifier::new(&self.url, secret)
            .ok_or_else(|| HttpError::NoSecret(self.secret_variable.clone()))
    }
}

/// Dropping the runtime waits for its threads, and so for calls whose clients have gone.
fn serve(
    address: SocketAddr,
    receiver: Receiver,
    greet: impl FnOnce(SocketAddr),
    log: OperatorLog,
) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = connections::listen(address)?;
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        greet(listener.local_addr()?);
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
            log.tell("finishing the calls in flight".to_owned());
        };
        connections::serve(listener, Arc::new(receiver), stop).await;
        Ok(())
    })
}
