//! Lampson's signed remote calls, over HTTP.
//!
//! Invariant: a tool runs only for a request whose signature holds and whose call id was just
//! recorded for the first time. No request can approve a tool or commit a plan.

mod connections;
mod message;
mod receiver;
mod signature;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use tokio::runtime;
use tokio::signal::unix::{SignalKind, signal};

use crate::store::Store;
use crate::{Identity, Toolbox};
use receiver::Receiver;
use signature::Verifier;

/// How a toolbox is served over HTTP.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HttpSettings {
    /// Where to listen.
    pub address: SocketAddr,
    /// The public URL, exactly as Lampson signs it.
    pub url: String,
    /// The variable that holds the signing secret. No tool is given it.
    pub secret_variable: String,
    /// Whom the calls are made for.
    pub caller: Identity,
    /// As in a [`Call`](crate::Call).
    pub worker: PathBuf,
}

impl HttpSettings {
    /// Settings under which each call's ctx says whom it is for.
    pub fn new(address: SocketAddr, url: String, secret_variable: String, worker: PathBuf) -> Self {
        Self { address, url, secret_variable, caller: Identity::FromCtx, worker }
    }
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
    Store(#[from] crate::Error),
}

impl Toolbox {
    /// Answers signed calls until SIGTERM or SIGINT, then finishes those in flight. `tell` is given
    /// lines for the operator, of which the first has the address that was bound.
    pub fn serve_http(&self, settings: HttpSettings, tell: fn(&str)) -> Result<(), HttpError> {
        let address = settings.address;
        let verifier = Verifier::configured(&settings)?;
        // SQLite waits for the disk whenever its last connection closes. With this one open, no
        // call's is the last.
        let _store = Store::open(self.root())?;
        // It starts all the same, since an approval can put this right while it runs.
        let is_named = matches!(settings.caller, Identity::Named(_));
        let refusal = is_named.then(|| self.offer(&settings.caller).err()).flatten();
        let greet = |bound| {
            tell(&format!("listening on {bound}"));
            if let Some(refusal) = refusal {
                tell(&format!("warning: no tool is offered: {refusal}"));
            }
        };
        let receiver = Receiver::new(self.clone(), settings, verifier, tell);
        serve(address, receiver, greet, tell).map_err(|cause| HttpError::System(address, cause))
    }
}

/// Dropping the runtime waits for its threads, and so for calls whose clients have gone.
fn serve(
    address: SocketAddr,
    receiver: Receiver,
    greet: impl FnOnce(SocketAddr),
    tell: fn(&str),
) -> io::Result<()> {
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        // One more than the calls need, so that the next can always find its queue.
        .max_blocking_threads(receiver::MAX_CALLS as usize + 1)
        .build()?;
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
            tell("finishing the calls in flight");
        };
        connections::serve(listener, Arc::new(receiver), stop).await;
        Ok(())
    })
}
