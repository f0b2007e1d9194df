//! Calling a tool: the side that stays outside the worker.
//!
//! Invariant: the order is fixed. The bytes are matched with the approval, the tool is compiled from
//! them, its arguments are checked, the lock is taken and the call is logged. Only then does a
//! worker start, and it is gone before the call returns.

mod admission;
mod answer;
mod arguments;
mod masking;
mod planner;
mod process;
mod supervision;
#[cfg(test)]
mod tests;
mod variables;

use std::path::PathBuf;

use admission::Admitted;
pub(crate) use admission::takes_lock;
use answer::Trace;
pub use answer::{Answer, CallError, Output, PlanReceipt};
pub use supervision::{MEMORY_BUDGET_BYTES, TIME_BUDGET};

use crate::store::{Event, Store, Subject};
use crate::{Identity, Toolbox};

/// One request to run a tool. JSON is kept as text, so that no number loses a digit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// A program that answers [`WORKER_COMMAND`](crate::WORKER_COMMAND), such as `synsema`.
    pub worker: PathBuf,
    /// The tool's name.
    pub tool: String,
    /// A JSON object, from the model.
    pub arguments: String,
    /// A JSON object, from the application.
    pub ctx: String,
    /// A variable that is the host's own, which the tool is not given even if it declares it.
    pub withheld_variable: Option<String>,
    /// Whom it is made for.
    pub caller: Identity,
    /// Whether its changes wait for a person, whatever the caller's mode.
    pub preview: bool,
    /// For a commit, the caps that its plan was made under. They hold beside this process's own.
    pub(crate) spending_caps: Option<String>,
}

impl Call {
    /// A call with no arguments, an empty ctx and no caller.
    pub fn new(worker: PathBuf, tool: String) -> Self {
        let (arguments, ctx) = ("{}".into(), "{}".into());
        Self {
            worker,
            tool,
            arguments,
            ctx,
            withheld_variable: None,
            caller: Identity::Unnamed,
            preview: false,
            spending_caps: None,
        }
    }
}

impl Toolbox {
    /// Runs an approved tool in a new worker. Calls share nothing in memory, so any number of
    /// threads may make them at once.
    pub fn call(&self, call: &Call) -> Answer {
        self.answer(call, None)
    }

    /// With a `plan`, the call is that plan's commit.
    pub(crate) fn answer(&self, call: &Call, plan: Option<&str>) -> Answer {
        let mut trace = Trace::default();
        let result = self.attempt(call, plan, &mut trace);
        Answer::new(result, trace)
    }

    fn attempt(
        &self,
        call: &Call,
        plan: Option<&str>,
        trace: &mut Trace,
    ) -> Result<Output, CallError> {
        let ctx = arguments::object("ctx", &call.ctx)?;
        let store = Store::open(self.root()).map_err(CallError::refused)?;
        let mut subject = Subject {
            from: ctx.get("from").cloned(),
            tool: Some(call.tool.clone()),
            plan: plan.map(str::to_owned),
            ..Subject::system_user()
        };
        let snapshot = self.snapshot();
        let tool = Admitted::new(&snapshot, &store, call, &mut subject, &mut trace.masking)
            .and_then(|tool| match plan {
                Some(id) => tool.committing(id, &snapshot, &store),
                None => Ok(tool),
            })
            .or_else(|error| {
                let refusal =
                    Event::Refusal { reason: &subject.secrets.conceal(&error.to_string()) };
                store.record(&subject, &refusal).map_err(CallError::refused).and(Err(error))
            })?;

        let start = store.record(&subject, &Event::Call { arguments: &tool.logged_arguments });
        subject.call = Some(start.map_err(CallError::refused)?);

        let mut result = supervision::run(call, &tool, &store, &subject, trace);
        let held_back = masking::finish(&mut result, trace, call, &store, &subject);
        subject.plan = trace.plan.as_ref().map(|plan| plan.id.clone());
        let status = answer::status(&result, trace.plan.as_ref());
        // The call has had its effects, and reporting a failure would invite a second attempt.
        if let Err(fault) = held_back.and(store.record(&subject, &Event::Outcome { status })) {
            trace.print(&format!("warning: the end of this call was not logged: {fault}\n"));
        }
        result
    }
}
