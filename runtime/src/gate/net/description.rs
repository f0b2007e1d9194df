//! A request as a person or a test is shown it, and as a commit compares it.
//!
//! Invariant: a description is read from a copy of the request that was never given a secret's
//! content, so no encoding of one can be in it.

use std::collections::BTreeSet;

use ureq::http::HeaderName;
use ureq::http::header::{AUTHORIZATION, COOKIE};

use super::Request;
use crate::gate::{Gate, StepDetail};

/// A token is new each time, so these are described by their names alone.
const CREDENTIAL_HEADERS: [HeaderName; 2] = [AUTHORIZATION, COOKIE];

/// A request with a placeholder for each secret.
pub(crate) struct ShownRequest {
    pub(crate) method: String,
    pub(crate) url: String,
    /// With their names in lower case.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) body: Vec<u8>,
}

impl Gate {
    /// Whether the next request may be shown in a preview, a test or a denial. If it has secrets, it
    /// then needs a [redacted copy](Request::set_redacted).
    pub(crate) fn may_show_requests(&self) -> bool {
        self.describes_next_step()
            || self.fixtures.is_some()
            || self.host.request_rules.allowed.is_some()
    }
}

impl Request {
    pub(in crate::gate) fn show(&self) -> ShownRequest {
        let redacted = self.redacted();
        let mut headers = Vec::new();
        for (name, value) in redacted.headers() {
            headers.push((name.to_string(), String::from_utf8_lossy(&value).into_owned()));
        }
        ShownRequest {
            method: self.method().to_owned(),
            url: redacted.uri(),
            headers,
            body: redacted.body().unwrap_or_default().to_vec(),
        }
    }

    pub(super) fn describe(&self) -> StepDetail {
        let ShownRequest { url, mut headers, body, .. } = self.show();
        for (name, value) in &mut headers {
            if CREDENTIAL_HEADERS.iter().any(|header| header == name.as_str()) {
                value.clear();
            }
        }
        let secrets: BTreeSet<&str> =
            self.secrets().iter().flat_map(|secret| secret.names()).collect();
        let secrets = secrets.into_iter().map(str::to_owned).collect();
        StepDetail::Request { url, headers, body, secrets }
    }
}
