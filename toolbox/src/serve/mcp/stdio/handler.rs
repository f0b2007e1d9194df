//! The answer to each request.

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
use crate::serve::mcp::dispatch::{Agent, Dispatcher, internal};
use crate::serve::mcp::{listing, reply, server_info, traceparent};
use crate::serve::operations::{Operator, RequestReport};

pub(super) struct Handler {
    dispatcher: Dispatcher,
    agent: Agent,
    watch: Watch,
}

impl Handler {
    pub(super) fn new(server: StdioServer, watch: Watch, operator: &Operator) -> Self {
        let StdioServer { calls, caller, ctx, .. } = server;
        let dispatcher =
            Dispatcher::new(calls.for_server(operator.terms()), operator.log().clone());
        Self { dispatcher, agent: Agent { caller, ctx }, watch }
    }

    fn report_of(&self, context: &RequestContext<RoleServer>) -> RequestReport {
        let report = RequestReport::new(self.dispatcher.log());
        report.note_traceparent(traceparent(context));
        report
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
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let _report = self.report_of(&context);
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
        let result =
            self.dispatcher.call(request, self.report_of(&context), context.ct.cancelled()).await?;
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
