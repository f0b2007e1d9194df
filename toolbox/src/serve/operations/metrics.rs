//! What a server counts, for Prometheus.
//!
//! Invariant: a label is the name of a tool or a caller that a person approved, or a fixed word. So a client
//! can neither put its data in one nor make their number grow.

use std::time::Duration;

use hyper::StatusCode;
use prometheus::core::Collector;
use prometheus::{
    HistogramOpts, HistogramVec, IntCounterVec, IntGauge, Opts, Registry, Result, TextEncoder,
};

use crate::model::{Answer, Trace};

/// In seconds, from a call that only computes to one that uses its whole budget.
const BUCKETS: [f64; 12] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0];

pub(super) struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    denials: IntCounterVec,
    durations: HistogramVec,
    waits: HistogramVec,
    responses: IntCounterVec,
}

impl Metrics {
    pub(super) fn new() -> Result<Self> {
        let registry = Registry::new();
        let counter = |name, help, labels: &[&str]| {
            registered(&registry, IntCounterVec::new(Opts::new(name, help), labels)?)
        };
        let histogram = |name, help| {
            let options = HistogramOpts::new(name, help).buckets(BUCKETS.into());
            registered(&registry, HistogramVec::new(options, &["tool"])?)
        };
        Ok(Self {
            calls: counter(
                "synsema_calls_total",
                "Calls, by how they ended.",
                &["tool", "caller", "status"],
            )?,
            denials: counter(
                "synsema_denials_total",
                "Uses that no grant covered.",
                &["tool", "caller"],
            )?,
            responses: counter(
                "synsema_http_responses_total",
                "HTTP responses, by status code.",
                &["code"],
            )?,
            durations: histogram(
                "synsema_call_duration_seconds",
                "Time from a request to its call's answer.",
            )?,
            waits: histogram("synsema_call_wait_seconds", "Time that a call waited for its turn.")?,
            registry,
        })
    }

    pub(super) fn count_call(&self, answer: &Answer, duration: Duration) {
        let Trace { tool, caller, waited, denials, .. } = &answer.trace;
        let tool = tool.as_deref().unwrap_or_default();
        let caller = caller.as_deref().unwrap_or_default();
        self.calls.with_label_values(&[tool, caller, answer.status()]).inc();
        self.denials.with_label_values(&[tool, caller]).inc_by((*denials).into());
        self.durations.with_label_values(&[tool]).observe(duration.as_secs_f64());
        self.waits.with_label_values(&[tool]).observe(waited.as_secs_f64());
    }

    pub(super) fn count_response(&self, status: StatusCode) {
        self.responses.with_label_values(&[status.as_str()]).inc();
    }

    /// While the store does not answer, the pending plans are left out, since any number would be wrong.
    pub(super) fn to_text(&self, is_ready: bool, pending_plans: Option<i64>) -> Result<String> {
        let mut families = self.registry.gather();
        for (name, help, value) in [
            (
                "synsema_ready",
                "1 while the toolbox is approved and the store answers.",
                Some(is_ready.into()),
            ),
            (
                "synsema_pending_plans",
                "Plans that wait for a person, on all replicas.",
                pending_plans,
            ),
        ] {
            let Some(value) = value else { continue };
            let gauge = IntGauge::new(name, help)?;
            gauge.set(value);
            families.extend(gauge.collect());
        }
        TextEncoder::new().encode_to_string(&families)
    }
}

fn registered<M: Collector + Clone + 'static>(registry: &Registry, metric: M) -> Result<M> {
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}
