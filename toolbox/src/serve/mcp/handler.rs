//! The answer to each request.

use std::pin::pin;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::listing::OwnTool;
use super::stdio::OpenCall;
use super::watch::Watch;
use super::{StdioServer, listing, reply};
use crate::model::{CallError, Error, Patience, PlanId, Request};
use crate::serve::json::member;
use crate::serve::limits::{MAX_RUNNING_CALLS, OpenCalls};
use crate::serve::operator::OperatorLog;

pub(super) struct Handler {
    server: Arc<StdioServer>,
    watch: Watch,
    open_calls: OpenCalls,
    log: OperatorLog,
}

impl Handler {
    pub(super) fn new(mut server: StdioServer, watch: Watch, log: OperatorLog) -> Self {
        server.calls = server.calls.with_max_running(MAX_RUNNING_CALLS);
        Self { server: Arc::new(server), watch, open_calls: OpenCalls::new(), log }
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
        let Some(opening) = self.open_calls.open().await else {
            return Ok(reply::error(&Error::Busy("its turn").to_string()).into());
        };
        let patience = Patience::of(opening.time_left);
        let log = self.log.clone();
        let within = patience.clone();
        let mut answering = pin!(self.on_a_thread(move |server| answer(
            server,
            &within,
            &log,
            &request.name,
            arguments
        )));
        // A cancelled call is awaited too: it logs its outcome, and runs to its end if it has begun a change.
        let result = tokio::select! {
            biased;
            () = context.ct.cancelled() => {
                patience.cancel();
                answering.await
            }
            result = &mut answering => result,
        };
        drop(opening);
        Ok(result?.map_err(internal)?.into())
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
    patience: &Patience,
    log: &OperatorLog,
    name: &str,
    arguments: String,
) -> Result<CallToolResult, getrandom::Error> {
    let calls = server.calls.within(patience);
    // It is drawn first, so that no call has its effects and then goes unanswered.
    let wrapper = reply::UntrustedDataWrapper::new()?;
    if OwnTool::may_have(name) {
        let offer = calls.offer(&server.caller);
        match OwnTool::named(name, offer.as_ref().ok()) {
            Some(OwnTool::Permissions) => return Ok(reply::permissions(offer)),
            Some(OwnTool::PlanStatus) => {
                let status = plan_id(&arguments)
                    .and_then(|id| calls.plan_status(&server.caller, &server.ctx, &id));
                return Ok(reply::plan_status(status, &wrapper));
            }
            None => {}
        }
    }
    let answer = calls.call(&Request {
        arguments,
        ctx: server.ctx.clone(),
        caller: server.caller.clone(),
        ..Request::new(name)
    });
    log.tell_printed(name, &answer.log);
    Ok(reply::of_call(answer, &wrapper))
}

fn plan_id(arguments: &str) -> Result<PlanId, CallError> {
    let id: Option<String> =
        member(arguments, "id").and_then(|json| serde_json::from_str(json).ok());
    id.map(PlanId::from).ok_or_else(|| {
        CallError::BadArguments("argument `id` must be a plan's id, as a string".to_owned())
    })
}

fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
