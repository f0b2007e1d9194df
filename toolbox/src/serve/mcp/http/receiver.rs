//! From a request to its answer.
//!
//! Invariant: the order is fixed: the origin, the path, the token, the body's bounds, and only then
//! the protocol. So a stranger's body is never read.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CACHE_CONTROL, HeaderValue, ORIGIN};
use hyper::{Method, Request, StatusCode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rustix::process::{Resource as Limit, Rlimit, getrlimit, setrlimit};

use super::handler::Handler;
use super::origins::{self, Origins};
use super::resource::Resource;
use crate::model::Identity;
use crate::model::json::count_values;
use crate::serve::http::{Endpoint, Response, body, error_response, report_of};
use crate::serve::identity::TokenVerifier;
use crate::serve::limits::OpenCalls;
use crate::serve::mcp::dispatch::{Agent, Dispatcher};
use crate::serve::mcp::{MAX_MESSAGE_VALUES, without_null_arguments};
use crate::serve::operations::RequestReport;

/// Each user's client keeps a connection of its own.
const MAX_CONNECTIONS: u64 = 2048;
/// Room for the files and pipes of the open calls.
const OTHER_FILES: u64 = 768;
const MIN_CONNECTIONS: u64 = 256;

pub(super) enum Users {
    ByToken(Box<TokenVerifier>),
    /// Whoever can reach the port.
    One {
        ctx: String,
    },
}

/// What all connections share.
pub(super) struct Receiver {
    dispatcher: Arc<Dispatcher>,
    resource: Resource,
    origins: Origins,
    users: Users,
    caller: Identity,
    transport: StreamableHttpServerConfig,
    max_connections: usize,
}

impl Endpoint for Receiver {
    // A client sends a request again when its stream drops, so the first must not go on unseen.
    const CANCELS_ON_HANG_UP: bool = true;

    fn max_connections(&self) -> usize {
        self.max_connections
    }

    fn open_calls(&self) -> &OpenCalls {
        self.dispatcher.open_calls()
    }

    async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        is_authenticated: &AtomicBool,
    ) -> Response {
        let report = report_of(&request, self.dispatcher.log());
        let mut response = if self.origins.allow(request.headers()) {
            let origin = request.headers().get(ORIGIN).cloned();
            let mut response = self.route(request, is_authenticated, &report).await;
            if let Some(origin) = origin {
                origins::share_with(origin, &mut response);
            }
            response
        } else {
            error_response(StatusCode::FORBIDDEN, &"this `Origin` is not allowed")
        };
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        report.note_response(response.status());
        response
    }
}

impl Receiver {
    pub(super) fn new(
        dispatcher: Dispatcher,
        resource: Resource,
        origins: Origins,
        users: Users,
        caller: Identity,
        address: SocketAddr,
    ) -> Self {
        let mut transport = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true);
        match users {
            // A proxy may write any `Host`, and a page that rebinds its name to this address has no token.
            Users::ByToken(_) => transport.allowed_hosts.clear(),
            Users::One { .. } => {
                transport.allowed_hosts.push(address.ip().to_string());
                transport.allowed_hosts.extend(resource.url().host_str().map(str::to_owned));
            }
        }
        let dispatcher = Arc::new(dispatcher);
        let max_connections = make_room_for_connections();
        Self { dispatcher, resource, origins, users, caller, transport, max_connections }
    }

    async fn route(
        &self,
        request: Request<Incoming>,
        is_authenticated: &AtomicBool,
        report: &RequestReport,
    ) -> Response {
        let path = request.uri().path();
        if request.method() == Method::OPTIONS {
            return origins::preflight(request.headers());
        }
        if let Users::ByToken(verifier) = &self.users
            && self.resource.is_metadata(path)
        {
            return self.resource.metadata(verifier.issuer());
        }
        if !self.resource.is_endpoint(path) {
            let advice = format!("the MCP endpoint is {}", self.resource.url());
            return error_response(StatusCode::NOT_FOUND, &advice);
        }

        let ctx = match &self.users {
            Users::One { ctx } => ctx.clone(),
            Users::ByToken(verifier) => match verifier.identify(request.headers()).await {
                Ok(ctx) => ctx,
                Err(fault) => return self.resource.challenge(fault),
            },
        };
        is_authenticated.store(true, Ordering::Relaxed);
        self.serve_agent(Agent { caller: self.caller.clone(), ctx }, request, report).await
    }

    async fn serve_agent(
        &self,
        agent: Agent,
        request: Request<Incoming>,
        report: &RequestReport,
    ) -> Response {
        let (mut head, body) = request.into_parts();
        head.headers.remove(AUTHORIZATION);
        let message = match read_message(body).await {
            Ok(message) => message,
            Err((status, reason)) => return error_response(status, &reason),
        };

        let Some(handler) =
            Handler::new(Arc::clone(&self.dispatcher), agent, &message, report.clone()).await
        else {
            return error_response(
                StatusCode::SERVICE_UNAVAILABLE,
                &"the server is busy or stopping",
            );
        };
        if let Some(refusal) = handler.refusal() {
            return refusal;
        }
        let for_transport = handler.clone();
        let transport = StreamableHttpService::new(
            move || Ok(for_transport.clone()),
            Arc::new(NeverSessionManager::default()),
            self.transport.clone(),
        );
        let body = Full::new(Bytes::from(without_null_arguments(&message).into_owned()));
        let response = transport.handle(Request::from_parts(head, body)).await;
        // A call finds its caller itself, so that the toolbox is hashed only once.
        handler.refusal().unwrap_or(response)
    }
}

async fn read_message(body: Incoming) -> Result<String, (StatusCode, String)> {
    let bytes = body::read(body).await.map_err(|fault| (fault.status(), fault.to_string()))?;
    let message =
        String::from_utf8(bytes).map_err(|fault| (StatusCode::BAD_REQUEST, fault.to_string()))?;
    if count_values(&message) > MAX_MESSAGE_VALUES {
        let limit = format!("a message may hold at most {MAX_MESSAGE_VALUES} values");
        return Err((StatusCode::PAYLOAD_TOO_LARGE, limit));
    }
    Ok(message)
}

/// Raises the limit on open files as far as is needed and allowed, and gives how many connections fit.
fn make_room_for_connections() -> usize {
    let Rlimit { current, maximum } = getrlimit(Limit::Nofile);
    let wanted = maximum.unwrap_or(u64::MAX).min(MAX_CONNECTIONS + OTHER_FILES);
    let mut files = current.unwrap_or(u64::MAX);
    if files < wanted && setrlimit(Limit::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok()
    {
        files = wanted;
    }
    files.saturating_sub(OTHER_FILES).clamp(MIN_CONNECTIONS, MAX_CONNECTIONS) as usize
}
