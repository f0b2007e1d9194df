//! What the log and the metrics say of one request.
//!
//! Invariant: of all that a client sends, only a well-formed `traceparent` is kept. So no argument, token or
//! user can reach them.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use hyper::StatusCode;
use serde_json::{Map, Value};
use synsema_bytecode::escape::visible;

use super::OperatorLog;
use crate::model::{Answer, CallStatus, Trace};

/// Its one line is written when the last clone is dropped, since a call may outlast its connection.
#[derive(Clone)]
pub(in crate::serve) struct RequestReport(Arc<Facts>);

struct Facts {
    log: OperatorLog,
    started: Instant,
    traceparent: OnceLock<String>,
    http_status: OnceLock<StatusCode>,
    call: OnceLock<Call>,
}

struct Call {
    status: CallStatus,
    trace: Trace,
    plan: Option<String>,
}

impl RequestReport {
    pub(in crate::serve) fn new(log: &OperatorLog) -> Self {
        Self(Arc::new(Facts {
            log: log.clone(),
            started: Instant::now(),
            traceparent: OnceLock::new(),
            http_status: OnceLock::new(),
            call: OnceLock::new(),
        }))
    }

    pub(in crate::serve) fn note_traceparent(&self, traceparent: Option<&str>) {
        if let Some(traceparent) = traceparent.filter(|text| is_traceparent(text)) {
            self.0.traceparent.get_or_init(|| traceparent.to_owned());
        }
    }

    pub(in crate::serve) fn note_response(&self, status: StatusCode) {
        self.0.http_status.get_or_init(|| status);
        if let Some(metrics) = &self.0.log.metrics {
            metrics.count_response(status);
        }
    }

    pub(in crate::serve) fn note_call(&self, answer: &Answer) {
        let Facts { log, started, call, .. } = &*self.0;
        log.tell_printed(answer.trace.tool.as_deref().unwrap_or_default(), &answer.log);
        if let Some(metrics) = &log.metrics {
            metrics.count_call(answer, started.elapsed());
        }
        let plan = answer.plan.as_ref().map(|plan| plan.id.clone());
        call.get_or_init(|| Call {
            status: answer.call_status(),
            trace: answer.trace.clone(),
            plan,
        });
    }
}

impl Drop for Facts {
    fn drop(&mut self) {
        if !self.log.is_json() {
            return;
        }
        let mut line = Map::new();
        let mut add = |name: &str, value: Value| {
            if !value.is_null() {
                line.insert(name.to_owned(), value);
            }
        };
        let name = |name: Option<String>| name.map(|name| visible(&name).into_owned()).into();
        add("message", "request".into());
        add("http_status", self.http_status.get().map(StatusCode::as_u16).into());
        if let Some(Call { status, trace, plan }) = self.call.take() {
            add("tool", name(trace.tool));
            add("caller", name(trace.caller));
            add("status", status.name().into());
            add("audit", trace.entry.into());
            if trace.is_end_unlogged {
                add("warning", "the end of this call was not logged".into());
            }
            add("plan", plan.into());
            add("waited_ms", (trace.waited.as_millis() as u64).into());
        }
        add("duration_ms", (self.started.elapsed().as_millis() as u64).into());
        add("traceparent", self.traceparent.take().into());
        self.log.tell_object(line);
    }
}

/// W3C Trace Context: a version, the trace's id, the parent's id and flags, in lower-case hex.
fn is_traceparent(text: &str) -> bool {
    let is_hex = |character| matches!(character, '0'..='9' | 'a'..='f' | '-');
    text.split('-').map(str::len).eq([2, 32, 16, 2]) && text.chars().all(is_hex)
}
