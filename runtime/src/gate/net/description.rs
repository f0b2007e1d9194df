//! A request as a person is shown it, and as a commit compares it.
//!
//! Invariant: a description is read from a copy of the request that was never given a secret's
//! content, so no encoding of one can be in it.

use std::collections::BTreeSet;

use ureq::http::HeaderName;
use ureq::http::header::{AUTHORIZATION, COOKIE};

use super::Request;
use crate::gate::StepDetail;

/// A token is new each time, so these are described by their names alone.
const CREDENTIAL_HEADERS: [HeaderName; 2] = [AUTHORIZATION, COOKIE];

impl Request {
    pub(super) fn describe(&self) -> StepDetail {
        let redacted = self.redacted();
        let mut headers = Vec::new();
        for (name, value) in redacted.headers() {
            let shown = if CREDENTIAL_HEADERS.contains(&name) { &[][..] } else { &value };
            headers.push((name.to_string(), String::from_utf8_lossy(shown).into_owned()));
        }
        let secrets: BTreeSet<&str> =
            self.secrets().iter().flat_map(|secret| secret.names()).collect();
        StepDetail::Request {
            url: redacted.uri(),
            headers,
            body: redacted.body().unwrap_or_default().to_vec(),
            secrets: secrets.into_iter().map(str::to_owned).collect(),
        }
    }
}
