//! The protocol's answer to one request of one user.

use std::sync::{Arc, OnceLock};

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::call::{Barred, Offer};
use crate::serve::json::member;
use crate::serve::mcp::dispatch::{Agent, Dispatcher};
use crate::serve::mcp::{listing, reply, server_info, written_arguments};

/// The reasons name files, hosts and secrets, which are the operator's business.
const STOPPED: &str = "not approved: every tool is stopped until a person has approved the toolbox";

#[derive(Clone)]
pub(super) struct Handler(Arc<Exchange>);

struct Exchange {
    dispatcher: Arc<Dispatcher>,
    agent: Agent,
    /// Those of a call, as the client wrote them, so that no number loses a digit.
    arguments: String,
    /// For any request but a call, unless the toolbox is stopped.
    offer: Option<Offer>,
    /// Set once the user is known to have no caller.
    forbidden: OnceLock<String>,
}

impl Handler {
    /// A text that is no message is left for the transport to refuse. There is no handler if the server is
    /// too busy.
    pub(super) async fn new(
        dispatcher: Arc<Dispatcher>,
        agent: Agent,
        message: &str,
    ) -> Option<Self> {
        let arguments = written_arguments(message).to_owned();
        let mut exchange =
            Exchange { dispatcher, agent, arguments, offer: None, forbidden: OnceLock::new() };
        if member(message, "method") != Some(r#""tools/call""#) {
            match exchange.dispatcher.offer(&exchange.agent).await? {
                Ok(offer) => exchange.offer = Some(offer),
                Err(barred) => exchange.note(barred),
            }
        }
        Some(Self(Arc::new(exchange)))
    }

    pub(super) fn why_forbidden(&self) -> Option<&str> {
        self.0.forbidden.get().map(String::as_str)
    }
}

impl Exchange {
    fn note(&self, barred: Barred) {
        match barred {
            Barred::NoCaller(refusal) => _ = self.forbidden.set(refusal.to_string()),
            Barred::Stopped(notice) => self.dispatcher.log().tell(format!("refused: {notice}")),
        }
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
        let Exchange { dispatcher, agent, arguments, .. } = &*self.0;
        let request = agent.request(&request.name, arguments.clone());
        let result = dispatcher.call(request, context.ct.cancelled()).await?;
        let result = result.unwrap_or_else(|barred| {
            self.0.note(barred);
            reply::error(STOPPED)
        });
        Ok(result.into())
    }
}
