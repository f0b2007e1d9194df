//! Which requests a program may send, and which of them change nothing.
//!
//! Invariant: the rules grant nothing. A request that they allow still needs its `net` grant.

use serde::{Deserialize, Serialize};

use super::{RequestLine, RequestPattern};

/// The methods that are taken to change nothing.
const READING_METHODS: [&str; 2] = ["GET", "HEAD"];

/// By default every request is allowed, and only GET and HEAD are reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestRules {
    /// If present, each request must match one of these.
    pub allowed: Option<Vec<RequestPattern>>,
    /// Requests that change nothing, whatever their method. Being listed here allows none.
    pub reads: Vec<RequestPattern>,
}

impl RequestRules {
    /// Whether they differ from the default.
    pub fn has_patterns(&self) -> bool {
        self.allowed.is_some() || !self.reads.is_empty()
    }

    /// Whether a request may be sent.
    pub fn allows(&self, request: &RequestLine) -> bool {
        let Some(allowed) = &self.allowed else { return true };
        allowed.iter().any(|pattern| pattern.matches(request))
    }

    /// Whether a request changes nothing, and so is no irreversible step.
    pub fn is_read(&self, request: &RequestLine) -> bool {
        READING_METHODS.contains(&request.method.as_str())
            || self.reads.iter().any(|pattern| pattern.matches(request))
    }

    /// Whether every request that may be sent is a read.
    pub fn allows_only_reads(&self) -> bool {
        let Some(allowed) = &self.allowed else { return false };
        allowed.iter().all(|pattern| {
            pattern.method().is_some_and(|method| READING_METHODS.contains(&method))
                || pattern.is_within(&self.reads)
        })
    }
}
