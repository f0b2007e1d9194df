//! The answer to each request.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::StdioServer;
use super::transport::OpenCall;
use super::watch::Watch;
use crate::model::CallError;
use crate::serve::limits::server_terms;
use crate::serve::mcp::dispatch::{Agent, Dispatcher, internal};
use crate::serve::mcp::{listing, reply, server_info};
use crate::serve::operator::OperatorLog;

pub(super) struct Handler {
    dispatcher: Arc<Dispatcher>,
    agent: Agent,
    watch: Watch,
}

impl Handler {
    pub(super) fn new(server: StdioServer, watch: Watch, log: OperatorLog) -> Self {
        let StdioServer { calls, caller, ctx } = server;
        let dispatcher = Dispatcher::new(calls.for_server(server_terms()), log);
        Self { dispatcher: Arc::new(dispatcher), agent: Agent { caller, ctx }, watch }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let mut info = server_info(tools.build());
        if let Ok(offer) = self.dispatcher.calls().offer_to(&self.agent.caller, &self.agent.ctx) {
            info.instructions = offer.readme;
        }
        info
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let watch = self.watch.clone();
        let calls = self.dispatcher.calls().clone();
        let Agent { caller, ctx } = self.agent.clone();
        let listing = tokio::task::spawn_blocking(move || {
            watch.poll_now();
            listing::tools(calls.offer_to(&caller, &ctx).ok())
        });
        Ok(ListToolsResult::with_all_items(listing.await.map_err(internal)?))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let open = context.extensions.get::<OpenCall>();
        let open = open.ok_or_else(|| internal("the call has no text"))?;
        let request = self.agent.request(&request.name, open.arguments.clone());
        let result = self.dispatcher.call(request, context.ct.cancelled()).await?;
        // This client started the server, so it may learn what stops the toolbox.
        let result =
            result.unwrap_or_else(|barred| reply::error(&CallError::from(barred).to_string()));
        Ok(result.into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut watch = self.watch.clone();
        let announce = async {
            while watch.changed().await {
                // The sink turns away what the client did not subscribe to.
                _ = subscription.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = announce => Ok(()),
            () = subscription.cancelled() => Ok(()),
        }
    }
}
