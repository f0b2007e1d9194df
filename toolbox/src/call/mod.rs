//! Calling a tool: the side that stays outside the worker.
//!
//! Invariant: the order is fixed. The bytes are matched with the approval, the tool is compiled from
//! them, its arguments are checked, the lock is taken and the call is logged. Only then does a
//! worker start, and it is gone before the call returns.

mod admission;
mod arguments;
mod context;
mod log;
mod offer;
mod planner;
mod reply;
mod supervision;
#[cfg(test)]
mod tests;
mod variables;

pub(crate) use admission::Commit;
#[cfg(feature = "serve")]
pub(crate) use admission::takes_lock;
pub(crate) use context::Context;
use log::CallLog;
pub(crate) use offer::offer;
pub use offer::{Offer, OfferedTool};
pub use supervision::{MEMORY_BUDGET_BYTES, TIME_BUDGET};

use crate::model::{Answer, CallError, Request, Subject};

/// Runs an approved tool in a new worker. With `commit`, the call is a pending plan's.
pub(crate) fn call(context: &Context, request: &Request, commit: Option<&Commit>) -> Answer {
    let mut answer = attempt(context, request, commit).unwrap_or_else(Answer::not_started);
    reply::cut(&mut answer);
    answer
}

/// Fails if the tool does not start.
fn attempt(
    context: &Context,
    request: &Request,
    commit: Option<&Commit>,
) -> Result<Answer, CallError> {
    let ctx = arguments::parse_object("ctx", &request.ctx)?;
    let subject = Subject {
        from: ctx.get("from").cloned(),
        tool: Some(request.tool.clone()),
        plan: commit.map(|commit| commit.plan.clone()),
        ..Subject::of_actor(&context.user)
    };
    let mut log = CallLog::new(&*context.store, subject);

    let tool = match admission::admit(context, request, commit, &mut log) {
        Ok(tool) => tool,
        Err(refusal) => {
            log.record_refusal(&refusal)?;
            return Err(refusal);
        }
    };
    log.record_start(&tool.arguments, context.no_kernel_wall)?;

    let mut answer = supervision::run(context, request, &tool, &mut log);
    let is_safe_to_log = reply::mask(&mut answer, &mut log.redactor.mask);
    if let Err(fault) = log.record_end(request, &answer, is_safe_to_log) {
        // The call has had its effects, and reporting a failure would invite a second attempt.
        let warning = format!("warning: the end of this call was not logged: {fault}\n");
        reply::print(&mut answer.log, &warning);
    }
    Ok(answer)
}
