//! The claims that say when a token is valid, whom it is for and who issued it (RFC 7519).
//!
//! Invariant: a claim that is looked at and has the wrong type fails its check.

use std::collections::HashMap;

use serde_json::value::RawValue;

/// What a token's claims must say.
pub(crate) struct ExpectedClaims {
    /// In Unix seconds.
    pub(crate) now: f64,
    /// The slack on `exp` and `nbf`, in seconds.
    pub(crate) leeway: f64,
    /// If given, `aud` must name one of these.
    pub(crate) audiences: Option<Vec<String>>,
    /// If given, `iss` must be one of these.
    pub(crate) issuers: Option<Vec<String>>,
}

impl ExpectedClaims {
    /// Whether a payload is a JSON object that says so. It need have neither `exp` nor `nbf`.
    pub(crate) fn are_in(&self, payload: &[u8]) -> bool {
        // The other claims stay unparsed, since they may hold numbers that `serde_json` cannot.
        let Ok(claims) = serde_json::from_slice::<HashMap<String, &RawValue>>(payload) else {
            return false;
        };
        let claim = |name: &str| claims.get(name).map(|json| json.get());
        time_holds(claim("exp"), |end| self.now <= end + self.leeway)
            && time_holds(claim("nbf"), |start| self.now >= start - self.leeway)
            && self.allows_audience(claim("aud").unwrap_or_default())
            && self.allows_issuer(claim("iss").unwrap_or_default())
    }

    fn allows_audience(&self, json: &str) -> bool {
        let Some(wanted) = &self.audiences else { return true };
        if let Ok(audience) = serde_json::from_str(json) {
            return wanted.contains(&audience);
        }
        let audiences: Vec<String> = serde_json::from_str(json).unwrap_or_default();
        audiences.iter().any(|audience| wanted.contains(audience))
    }

    fn allows_issuer(&self, json: &str) -> bool {
        let Some(wanted) = &self.issuers else { return true };
        serde_json::from_str(json).is_ok_and(|issuer| wanted.contains(&issuer))
    }
}

/// Whether a claim is absent, or is a number that passes the test.
fn time_holds(json: Option<&str>, test: impl FnOnce(f64) -> bool) -> bool {
    json.is_none_or(|json| json.parse().is_ok_and(test))
}
