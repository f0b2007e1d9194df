//! Running a tool's call on a thread, for either transport.

use std::pin::pin;

use rmcp::ErrorData;
use rmcp::model::CallToolResult;
use tokio::task::spawn_blocking;

use super::listing::OwnTool;
use super::reply::{self, UntrustedDataWrapper};
use crate::call::Offer;
use crate::model::{Barred, CallError, Error, Identity, Patience, PlanId, Request};
use crate::serve::json::member;
use crate::serve::limits::OpenCalls;
use crate::serve::operations::{OperatorLog, RequestReport};
use crate::toolbox::Calls;

/// Whom requests are made for. The server decides this, and never a request's body.
#[derive(Clone)]
pub(super) struct Agent {
    pub(super) caller: Identity,
    pub(super) ctx: String,
}

impl Agent {
    pub(super) fn request(&self, tool: &str, arguments: String) -> Request {
        Request {
            arguments,
            ctx: self.ctx.clone(),
            caller: self.caller.clone(),
            ..Request::new(tool)
        }
    }
}

/// Each transport has its own way to tell an agent that it has no tools at all.
type Reply = Result<CallToolResult, Barred>;

pub(super) struct Dispatcher {
    calls: Calls,
    open_calls: OpenCalls,
    log: OperatorLog,
}

impl Dispatcher {
    pub(super) fn new(calls: Calls, log: OperatorLog) -> Self {
        Self { calls, open_calls: OpenCalls::new(), log }
    }

    pub(super) fn calls(&self) -> &Calls {
        &self.calls
    }

    pub(super) fn open_calls(&self) -> &OpenCalls {
        &self.open_calls
    }

    pub(super) fn log(&self) -> &OperatorLog {
        &self.log
    }

    /// There is no answer if the server is too busy, or is stopping.
    pub(super) async fn offer(&self, agent: &Agent) -> Option<Result<Offer, Barred>> {
        let opening = self.open_calls.open().await?;
        let calls = self.calls.within(&Patience::of(opening.time_left));
        let Agent { caller, ctx } = agent.clone();
        let offering = spawn_blocking(move || {
            let _opening = opening;
            calls.offer_to(&caller, &ctx)
        });
        offering.await.ok()
    }

    pub(super) async fn call(
        &self,
        request: Request,
        report: RequestReport,
        cancelled: impl Future<Output = ()>,
    ) -> Result<Reply, ErrorData> {
        // It is drawn first, so that no call has its effects and then goes unanswered.
        let wrapper = UntrustedDataWrapper::new().map_err(internal)?;
        let Some(opening) = self.open_calls.open().await else {
            return Ok(Ok(reply::error(&Error::Busy("its turn").to_string())));
        };
        let patience = Patience::of(opening.time_left);
        let calls = self.calls.within(&patience);
        // It starts only when it is first awaited, so a call that is cancelled by now never runs its tool.
        let mut answering = pin!(async {
            let answering = spawn_blocking(move || {
                let _opening = opening;
                answer(&calls, &request, &wrapper, &report)
            });
            answering.await.map_err(internal)
        });

        // A cancelled call is awaited too: it logs its outcome, and runs to its end if it has begun a change.
        tokio::select! {
            biased;
            () = cancelled => {
                patience.cancel();
                answering.await
            }
            result = &mut answering => result,
        }
    }
}

fn answer(
    calls: &Calls,
    request: &Request,
    wrapper: &UntrustedDataWrapper,
    report: &RequestReport,
) -> Reply {
    let Request { tool, caller, ctx, .. } = request;
    if OwnTool::may_have(tool) {
        let offer = calls.offer_to(caller, ctx);
        match OwnTool::named(tool, offer.as_ref().ok()) {
            Some(OwnTool::Permissions) => return Ok(reply::permissions(&offer?)),
            Some(OwnTool::PlanStatus) => {
                let status =
                    plan_id(&request.arguments).and_then(|id| calls.plan_status(caller, ctx, &id));
                return Ok(reply::plan_status(status, wrapper));
            }
            None => {}
        }
    }

    let answer = calls.call(request);
    report.note_call(&answer);
    match answer.why_barred() {
        Some(barred) => Err(barred),
        None => Ok(reply::of_call(answer, wrapper)),
    }
}

fn plan_id(arguments: &str) -> Result<PlanId, CallError> {
    let id: Option<String> =
        member(arguments, "id").and_then(|json| serde_json::from_str(json).ok());
    id.map(PlanId::from).ok_or_else(|| {
        CallError::BadArguments("argument `id` must be a plan's id, as a string".to_owned())
    })
}

pub(super) fn internal(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}
