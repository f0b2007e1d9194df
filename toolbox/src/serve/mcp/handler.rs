//! The answer to each request.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::stdio::OpenCall;
use super::watch::Watch;
use super::{StdioServer, listing, reply};
use crate::model::Request;
use crate::serve::limiter::CallLimiter;
use crate::serve::operator::OperatorLog;

/// Each call is a process with its own memory budget. Further calls wait for their turn.
const MAX_RUNNING_CALLS: u32 = 16;

pub(super) struct Handler {
    server: Arc<StdioServer>,
    watch: Watch,
    limiter: CallLimiter,
    log: OperatorLog,
}

impl Handler {
    pub(super) fn new(server: StdioServer, watch: Watch, log: OperatorLog) -> Self {
        let limiter = CallLimiter::new(server.calls.clone(), MAX_RUNNING_CALLS);
        Self { server: Arc::new(server), watch, limiter, log }
    }

    async fn on_a_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&StdioServer) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let server = Arc::clone(&self.server);
        tokio::task::spawn_blocking(move || work(&server)).await.map_err(internal)
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let mut info = ServerConfig::new(tools.build())
            .with_server_info(Implementation::new("synsema", env!("CARGO_PKG_VERSION")));
        if let Ok(offer) = self.server.calls.offer(&self.server.caller) {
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
        self.on_a_thread(move |server| {
            watch.poll_now();
            let offer = server.calls.offer(&server.caller);
            ListToolsResult::with_all_items(listing::tools(offer.ok()))
        })
        .await
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let open = context.extensions.get::<OpenCall>();
        let open = open.ok_or_else(|| internal("the call has no text"))?;
        let arguments = open.arguments.clone();
        // A call that has begun is left to end, since stopping it could leave its work half done.
        let permit = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(internal("the call was cancelled")),
            permit = self.limiter.acquire(&request.name) => permit,
        };
        let _permit = permit.ok_or_else(|| internal("no turn is left"))?;
        let log = self.log.clone();
        let result =
            self.on_a_thread(move |server| answer(server, &log, &request.name, arguments)).await?;
        Ok(result.map_err(internal)?.into())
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

fn answer(
    server: &StdioServer,
    log: &OperatorLog,
    name: &str,
    arguments: String,
) -> Result<CallToolResult, getrandom::Error> {
    if listing::PERMISSIONS_NAMES.contains(&name) {
        let offer = server.calls.offer(&server.caller);
        if name == listing::permissions_name(offer.as_ref().ok()) {
            return Ok(reply::permissions(offer));
        }
    }
    // It is drawn first, so that no call has its effects and then goes unanswered.
    let wrapper = reply::UntrustedDataWrapper::new()?;
    let answer = server.calls.call(&Request {
        arguments,
        ctx: server.ctx.clone(),
        caller: server.caller.clone(),
        ..Request::new(name)
    });
    log.tell_printed(name, &answer.log);
    Ok(reply::of_call(answer, &wrapper))
}

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
