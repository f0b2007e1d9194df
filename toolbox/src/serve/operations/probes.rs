//! The listener for `/healthz`, `/readyz` and `/metrics`.
//!
//! Invariant: it asks for no credential, so it tells no more than states and counts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, net, thread};

use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Request, StatusCode};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::Running;
use super::metrics::Metrics;
use crate::model::Readiness;
use crate::serve::http::{Endpoint, Response, connections};
use crate::serve::limits::OpenCalls;
use crate::toolbox::Calls;

const MAX_CONNECTIONS: usize = 64;

/// A store that takes longer counts as away, so that a probe gets its answer before it gives up.
const MAX_STORE_TIME: Duration = Duration::from_secs(2);

pub(super) struct Probes {
    calls: Calls,
    metrics: Arc<Metrics>,
    is_stopping: Arc<AtomicBool>,
    open_calls: OpenCalls,
}

impl Probes {
    pub(super) fn new(calls: Calls, metrics: Arc<Metrics>, is_stopping: Arc<AtomicBool>) -> Self {
        Self { calls, metrics, is_stopping, open_calls: OpenCalls::new() }
    }

    pub(super) fn start(self, listener: net::TcpListener, mut running: Running) -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let serve = move || {
            runtime.block_on(connections::serve(listener, Arc::new(self), running.changed()))
        };
        thread::Builder::new().spawn(serve)?;
        Ok(())
    }

    async fn why_not_ready(&self) -> Option<&'static str> {
        if self.is_stopping.load(Ordering::Relaxed) {
            return Some("the server is stopping");
        }
        match self.ask(Calls::readiness).await {
            Some(Readiness::Ready { .. }) => None,
            Some(Readiness::Stopped { .. }) => Some("the toolbox is not approved"),
            None => Some("the store does not answer"),
        }
    }

    async fn ask<T: Send + 'static>(
        &self,
        question: fn(&Calls) -> crate::model::Result<T>,
    ) -> Option<T> {
        let asking = async {
            let opening = self.open_calls.open().await?;
            let calls = self.calls.clone();
            let answering = spawn_blocking(move || {
                let _opening = opening;
                question(&calls)
            });
            answering.await.ok()?.ok()
        };
        timeout(MAX_STORE_TIME, asking).await.ok()?
    }

    async fn metrics(&self) -> (StatusCode, String) {
        let (why_not_ready, pending_plans) =
            tokio::join!(self.why_not_ready(), self.ask(Calls::count_pending_plans));
        match self.metrics.to_text(why_not_ready.is_none(), pending_plans) {
            Ok(text) => (StatusCode::OK, text),
            Err(fault) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{fault}\n")),
        }
    }
}

impl Endpoint for Probes {
    const CANCELS_ON_HANG_UP: bool = false;

    fn max_connections(&self) -> usize {
        MAX_CONNECTIONS
    }

    fn open_calls(&self) -> &OpenCalls {
        &self.open_calls
    }

    async fn respond(self: Arc<Self>, request: Request<Incoming>, _: &AtomicBool) -> Response {
        let (status, text) = match request.uri().path() {
            "/healthz" => (StatusCode::OK, "alive\n".to_owned()),
            "/readyz" => match self.why_not_ready().await {
                None => (StatusCode::OK, "ready\n".to_owned()),
                Some(reason) => (StatusCode::SERVICE_UNAVAILABLE, format!("{reason}\n")),
            },
            "/metrics" => self.metrics().await,
            _ => (StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics\n".to_owned()),
        };
        let mut response = Response::new(Full::from(text).boxed());
        *response.status_mut() = status;
        response
            .headers_mut()
            .insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
        response
    }
}
