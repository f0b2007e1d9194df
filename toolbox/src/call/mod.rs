//! Calling a tool: the side that stays outside the worker.
//!
//! Invariant: the order is fixed. The bytes are matched with the approval, the tool is compiled from
//! them, its arguments are checked, it waits for its turn and is logged. Only then does a
//! worker start, and it is gone before the call returns.

mod access;
mod admission;
mod arguments;
mod changes;
mod claims;
mod commit;
mod context;
mod flow;
mod log;
mod offer;
mod planner;
mod prepared;
mod rates;
mod reading;
mod reply;
mod requests;
mod step;
mod supervision;
#[cfg(test)]
mod tests;
mod twin;
mod variables;

pub(crate) use access::Access;
pub(crate) use commit::Commit;
pub(crate) use context::{Context, ServerTerms};
use log::CallLog;
pub use offer::{Offer, OfferedTool};
pub(crate) use offer::{offer, offer_with_routes};
pub(crate) use prepared::PreparedCache;
pub use supervision::{MEMORY_BUDGET_BYTES, TIME_BUDGET};

use crate::model::{Answer, CallError, Request, Subject};

/// Runs an approved tool in a new worker. With `commit`, the call is a pending plan's.
pub(crate) fn call(context: &Context, request: &Request, commit: Option<&Commit>) -> Answer {
    let subject = Subject {
        tool: Some(request.tool.clone()),
        plan: commit.map(|commit| commit.plan.clone()),
        ..Subject::of_actor(&context.user)
    };
    let mut log = CallLog::new(&*context.store, subject);
    let mut answer = attempt(context, request, commit, &mut log).unwrap_or_else(|refusal| {
        let mut answer = Answer::not_started(refusal);
        reply::cut(&mut answer);
        answer
    });
    answer.trace = log.trace;
    answer
}

/// Fails if the tool does not start.
fn attempt(
    context: &Context,
    request: &Request,
    commit: Option<&Commit>,
    log: &mut CallLog,
) -> Result<Answer, CallError> {
    log.subject.from = arguments::parse_object("ctx", &request.ctx)?.get("from").cloned();

    let tool = match admission::admit(context, request, commit, log) {
        Ok(tool) => tool,
        // It was cancelled while it waited, which is an outcome and no refusal of ours.
        Err(cause) if context.patience.check_not_cancelled().is_err() => {
            let answer = Answer::not_started(cause);
            log.record_outcome(&answer).map_err(CallError::before_start)?;
            return Ok(answer);
        }
        Err(refusal) => {
            let logged = log.record_refusal(&refusal);
            // A call that has waited too long says so, even if that was for the log itself.
            if !matches!(refusal, CallError::Busy(_)) {
                logged?;
            }
            return Err(refusal);
        }
    };
    // From here on, what is logged, planned and run is the arguments as they were read.
    let request = &Request { arguments: tool.arguments_json.clone(), ..request.clone() };
    log.record_start(&tool.arguments, context.no_kernel_wall)?;

    let mut answer = supervision::run(context, request, &tool, commit, log);
    let is_safe_to_log = reply::mask(&mut answer, &mut log.redactor.mask);
    reply::cut(&mut answer);
    if let Some(console) = context.server.and_then(|server| server.console_url.as_deref()) {
        reply::link_to_plan(&mut answer, console);
    }
    if let Err(fault) = log.record_end(request, &answer, is_safe_to_log) {
        // The call has had its effects, and reporting a failure would invite a second attempt.
        let warning = format!("warning: the end of this call was not logged: {fault}\n");
        reply::print(&mut answer.log, &warning);
        log.trace.is_end_unlogged = true;
    }
    Ok(answer)
}
