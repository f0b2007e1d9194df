//! A notice, as the JSON that the application is sent.
//!
//! Invariant: it holds only what the plan's own caller was or could be told, so no argument, step, secret
//! or masked value.

use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use crate::model::{PlanResult, PlanState, Readiness, StoredPlan};

pub(in crate::store) struct NoticeRecord<'a> {
    kind: String,
    data: Data<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data<'a> {
    Plan {
        id: &'a str,
        state: PlanState,
        tool: Option<&'a str>,
        caller: &'a str,
        from: Option<&'a Value>,
        thread: Option<&'a Value>,
        result: Option<&'a PlanResult>,
        /// The reason why a plan is stale quotes its step, so only a person's reason is given.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a str>,
    },
    Ready {
        digest: &'a str,
    },
    Stopped {
        reasons: &'a [String],
    },
}

impl NoticeRecord<'_> {
    pub(in crate::store) fn body(&self, time: SystemTime) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Body<'a> {
            r#type: &'a str,
            timestamp: String,
            data: &'a Data<'a>,
        }
        let timestamp = humantime::format_rfc3339_millis(time).to_string();
        serde_json::to_string(&Body { r#type: &self.kind, timestamp, data: &self.data })
    }
}

pub(in crate::store) fn plan_notice(plan: &StoredPlan) -> NoticeRecord<'_> {
    let StoredPlan { id, state, heading, progress, .. } = plan;
    let data = Data::Plan {
        id: id.as_str(),
        state: *state,
        tool: heading.subject.tool.as_deref(),
        caller: &heading.subject.caller,
        from: heading.subject.from.as_ref(),
        thread: heading.thread.as_ref(),
        result: progress.result.as_ref(),
        reason: if *state == PlanState::Rejected { progress.reason.as_deref() } else { None },
    };
    NoticeRecord { kind: format!("plan.{}", state.name()), data }
}

pub(in crate::store) fn readiness_notice(readiness: &Readiness) -> NoticeRecord<'_> {
    let (kind, data) = match readiness {
        Readiness::Ready { digest } => ("toolbox.ready", Data::Ready { digest: digest.as_str() }),
        Readiness::Stopped { reasons, .. } => ("toolbox.stopped", Data::Stopped { reasons }),
    };
    NoticeRecord { kind: kind.to_owned(), data }
}

/// What two reports of one event have in common, however each words it.
pub(in crate::store) fn readiness_summary(readiness: &Readiness) -> String {
    match readiness {
        Readiness::Ready { digest } => format!("ready {digest}"),
        Readiness::Stopped { changed_to: Some(digest), .. } => format!("changed {digest}"),
        Readiness::Stopped { changed_to: None, .. } => "unapproved".to_owned(),
    }
}
