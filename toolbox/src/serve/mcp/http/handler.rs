//! The protocol's answer to one request of one user.

use std::sync::{Arc, OnceLock};

use hyper::StatusCode;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::call::Offer;
use crate::model::{Bar, Barred};
use crate::serve::http::{Response, error_response};
use crate::serve::json::member;
use crate::serve::mcp::dispatch::{Agent, Dispatcher};
use crate::serve::mcp::{listing, reply, server_info, traceparent, written_arguments};
use crate::serve::operations::RequestReport;

#[derive(Clone)]
pub(super) struct Handler(Arc<Exchange>);

struct Exchange {
    dispatcher: Arc<Dispatcher>,
    agent: Agent,
    /// Those of a call, as the client wrote them, so that no number loses a digit.
    arguments: String,
    /// For any request but a call, unless the toolbox is stopped.
    offer: Option<Offer>,
    /// Set once the user is known to have no caller, or the store to be away.
    refusal: OnceLock<(StatusCode, String)>,
    report: RequestReport,
}

impl Handler {
    /// A text that is no message is left for the transport to refuse. There is no handler if the server is
    /// too busy.
    pub(super) async fn new(
        dispatcher: Arc<Dispatcher>,
        agent: Agent,
        message: &str,
        report: RequestReport,
    ) -> Option<Self> {
        let arguments = written_arguments(message).to_owned();
        let mut exchange = Exchange {
            dispatcher,
            agent,
            arguments,
            offer: None,
            refusal: OnceLock::new(),
            report,
        };
        if member(message, "method") != Some(r#""tools/call""#) {
            match exchange.dispatcher.offer(&exchange.agent).await? {
                Ok(offer) => exchange.offer = Some(offer),
                Err(barred) => _ = exchange.note(&barred),
            }
        }
        Some(Self(Arc::new(exchange)))
    }

    /// The response that takes the place of the protocol's answer, if there is one by now.
    pub(super) fn refusal(&self) -> Option<Response> {
        self.0.refusal.get().map(|(status, reason)| error_response(*status, reason))
    }
}

impl Exchange {
    /// Gives what the user is told.
    fn note(&self, barred: &Barred) -> String {
        let reason = self.dispatcher.log().keep_reasons(barred);
        let status = match barred.bar {
            Bar::NoCaller => StatusCode::FORBIDDEN,
            Bar::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            // The model is told, so that it can tell its user.
            Bar::Stopped => return reason,
        };
        self.refusal.get_or_init(|| (status, reason.clone()));
        reason
    }
}

impl ServerHandler for Handler {
    /// With no session there is no stream on which to announce a change of the list.
    fn get_info(&self) -> ServerConfig {
        let mut info = server_info(ServerCapabilities::builder().enable_tools().build());
        info.instructions = self.0.offer.as_ref().and_then(|offer| offer.readme.clone());
        info
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let list = ListToolsResult::with_all_items(listing::tools(self.0.offer.clone()));
        Ok(list.with_cache_scope(CacheScope::Private).with_ttl_ms(0))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Exchange { dispatcher, agent, arguments, report, .. } = &*self.0;
        let request = agent.request(&request.name, arguments.clone());
        report.note_traceparent(traceparent(&context));
        let result = dispatcher.call(request, report.clone(), context.ct.cancelled()).await?;
        let result = result.unwrap_or_else(|barred| reply::error(&self.0.note(&barred)));
        Ok(result.into())
    }
}
