//! The answer to each request.

use std::io::{self, Write};
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use synsema_bytecode::escape::visible;

use super::stdio::OpenCall;
use super::watch::Watch;
use super::{McpServer, listing, reply};
use crate::Call;
use crate::turns::Turns;

/// Each call is a process with its own memory budget. Further calls wait for their turn.
const MAX_RUNNING_CALLS: u32 = 16;

pub(super) struct Handler {
    server: Arc<McpServer>,
    watch: Watch,
    turns: Turns,
}

impl Handler {
    pub(super) fn new(server: McpServer, watch: Watch) -> Self {
        let turns = Turns::new(server.toolbox.clone(), MAX_RUNNING_CALLS);
        Self { server: Arc::new(server), watch, turns }
    }

    async fn on_a_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&McpServer) -> T + Send + 'static,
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
        info.instructions =
            self.server.toolbox.offer(&self.server.caller).ok().and_then(|offer| offer.readme);
        info
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let watch = self.watch.clone();
        self.on_a_thread(move |server| {
            watch.look_now();
            let offer = server.toolbox.offer(&server.caller);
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
        let arguments = open.ok_or_else(|| internal("the call has no text"))?.arguments.clone();
        // A call that has begun is left to end, since stopping it could leave its work half done.
        let _turn = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(internal("the call was cancelled")),
            turn = self.turns.take(&request.name) => turn.ok_or_else(|| internal("no turn is left"))?,
        };
        let result = self.on_a_thread(move |server| answer(server, &request.name, arguments));
        Ok(result.await?.map_err(internal)?.into())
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
    server: &McpServer,
    name: &str,
    arguments: String,
) -> Result<CallToolResult, getrandom::Error> {
    if listing::PERMISSIONS_NAMES.contains(&name) {
        let offer = server.toolbox.offer(&server.caller);
        if name == listing::permissions_name(offer.as_ref().ok()) {
            return Ok(reply::permissions(offer));
        }
    }
    // It is drawn first, so that no call has its effects and then goes unanswered.
    let wrapper = reply::Wrapper::new()?;
    let mut call = Call::new(server.worker.clone(), name.to_owned());
    (call.arguments, call.ctx, call.caller) =
        (arguments, server.ctx.clone(), server.caller.clone());
    let answer = server.toolbox.call(&call);
    let mut log = io::stderr().lock();
    // The answer matters more than a log that cannot be written.
    _ = answer.log.lines().try_for_each(|line| writeln!(log, "{name}: {}", visible(line)));
    Ok(reply::of(answer, &wrapper))
}

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
