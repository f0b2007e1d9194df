//! What the HTTP servers and the console share: the listener, its limits and its shutdown.

pub(super) mod body;
pub(super) mod connections;
pub(super) mod pages;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Request, StatusCode};
use serde_json::json;
use synsema_runtime::internal::keep_to_linked_name_services;
use tokio::runtime;
use tokio::signal::unix::{SignalKind, signal};
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::limits::OpenCalls;
use super::operations::{Operator, OperatorLog, RequestReport};
use crate::model::{CallError, Error};

pub(super) type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

/// Why a server did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HttpError {
    /// The variable is missing, empty or not UTF-8.
    #[error("the variable `{0}` holds no signing secret")]
    NoSecret(String),
    /// No client would use this URL.
    #[error("`{0}` is not a whole URL, such as `https://shop.example/lampson/tools`")]
    BadUrl(String),
    /// The system refused the address, a thread or a signal handler.
    #[error("cannot serve at {0}: {1}")]
    System(SocketAddr, io::Error),
    /// The call ids and the audit log have nowhere to be kept.
    #[error(transparent)]
    Store(#[from] Error),
    /// No browser would send this as its `Origin`.
    #[error("`{0}` is not an origin, such as `https://chat.shop.example`")]
    BadOrigin(String),
    /// Whoever could change the issuer's keys on their way could pass for any user.
    #[error("the issuer `{0}` must be an `https` URL, or an `http` one on loopback")]
    UnsafeIssuer(String),
    /// The file of keys cannot be used.
    #[error("the file of keys {} {cause}", file.display())]
    BadKeys {
        /// As it was named.
        file: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A server that asks for no token must not be reachable from other machines.
    #[error("a server with no authentication listens only on loopback, and not at {0}")]
    NotLoopback(SocketAddr),
    /// Every user would have every tool, unattended.
    #[error("the toolbox has no `policy.toml`, which a server for many users needs")]
    NoPolicy,
    /// It is not quoted, since it may hold a credential.
    #[error("notices need a whole `http` or `https` URL")]
    BadNoticeUrl,
    /// The variable is missing, or is not in the form of Standard Webhooks.
    #[error(
        "the variable `{0}` must hold a secret for notices: `whsec_`, and then random bytes in base64"
    )]
    NoNoticeSecret(String),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// Paths could not be added to this URL.
    #[error("`{0}` is not a console's URL, such as `https://console.shop.example`")]
    BadConsoleUrl(String),
    /// The variable is missing, empty or not UTF-8.
    #[error("the variable `{0}` holds no client secret")]
    NoClientSecret(String),
}

/// What answers a listener's requests.
pub(super) trait Endpoint: Send + Sync + 'static {
    /// Whether a client that closes its side of the connection has abandoned its request.
    const CANCELS_ON_HANG_UP: bool;

    fn max_connections(&self) -> usize;

    fn open_calls(&self) -> &OpenCalls;

    /// Sets `is_authenticated` as soon as the request has shown a signature or a token that holds.
    fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        is_authenticated: &AtomicBool,
    ) -> impl Future<Output = Response> + Send;
}

/// Serves until SIGTERM or SIGINT, then finishes the calls in flight. `refusal` is what every call would be
/// told now. The server starts all the same, since an approval can put that right while it runs.
pub(super) fn serve(
    address: SocketAddr,
    endpoint: impl Endpoint,
    refusal: Option<CallError>,
    mut operator: Operator,
) -> Result<(), HttpError> {
    let failed = |cause| HttpError::System(address, cause);
    // Dropping the runtime waits for its threads, and so for calls whose clients have gone.
    let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let serving = async {
        let listener = connections::listen(address, endpoint.max_connections())?;
        let signalled = stop_signal()?;
        operator.log().tell(format!("listening on {}", listener.local_addr()?));
        operator.start()?;
        if let Some(refusal) = refusal {
            operator.log().tell(format!("warning: no tool is offered: {refusal}"));
        }

        let stop = async {
            signalled.await;
            operator.stopping_flag().set();
            operator.log().tell("finishing the calls in flight".to_owned());
        };
        connections::serve(listener, Arc::new(endpoint), stop).await;
        Ok(())
    };
    runtime.block_on(serving).map_err(failed)
}

/// Ends at the first SIGTERM or SIGINT from now on.
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// A console's URL, below which its pages are.
pub fn base_url(text: &str) -> Result<Url, HttpError> {
    let is_base = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    };
    Url::parse(text).ok().filter(is_base).ok_or_else(|| HttpError::BadConsoleUrl(text.to_owned()))
}

/// The report of a request that has just arrived.
pub(super) fn report_of(request: &Request<Incoming>, log: &OperatorLog) -> RequestReport {
    let report = RequestReport::new(log);
    report.note_traceparent(
        request.headers().get("traceparent").and_then(|value| value.to_str().ok()),
    );
    report
}

/// For the server's own requests. It reaches only the host that it is told to, and takes any status.
pub(super) fn client(max_time: Duration) -> Agent {
    // This client looks up names by itself, outside the gate.
    keep_to_linked_name_services();
    Agent::config_builder()
        .proxy(None)
        .max_redirects(0)
        .max_idle_connections(0)
        .http_status_as_error(false)
        .timeout_global(Some(max_time))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .build()
        .into()
}

pub(super) fn json_response(status: StatusCode, json: String) -> Response {
    let mut response = Response::new(Full::from(json).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub(super) fn error_response(status: StatusCode, cause: &impl ToString) -> Response {
    json_response(status, json!({"error": cause.to_string()}).to_string())
}
