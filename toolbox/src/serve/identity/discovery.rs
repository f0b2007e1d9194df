//! Asking an issuer for its keys and its endpoints, by OpenID discovery or by RFC 8414.
//!
//! Invariant: nothing is fetched over plain HTTP from another machine, and no redirect is followed.

use std::time::Duration;

use serde::Deserialize;
use synsema_runtime::internal::KeySet;
use ureq::http::Response;
use ureq::{Agent, Body};
use url::{Host, Url};

use crate::serve::http::{HttpError, client};

const MAX_TIME: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 1 << 20;

pub(super) struct Issuer {
    /// Exactly as it was given. A parsed URL can gain a final slash.
    name: String,
    url: Url,
    pub(super) agent: Agent,
}

/// The part of an issuer's metadata that is needed here. Only signing in needs more than its keys.
#[derive(Deserialize)]
pub(super) struct Metadata {
    issuer: String,
    jwks_uri: String,
    pub(super) authorization_endpoint: Option<String>,
    pub(super) token_endpoint: Option<String>,
    pub(super) userinfo_endpoint: Option<String>,
    pub(super) scopes_supported: Option<Vec<String>>,
    pub(super) token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Issuer {
    pub(super) fn new(name: &str) -> Result<Self, HttpError> {
        let url = protected_url(name).ok_or_else(|| HttpError::UnsafeIssuer(name.to_owned()))?;
        Ok(Self { name: name.to_owned(), url, agent: client(MAX_TIME) })
    }

    pub(super) fn fetch_keys(&self) -> Result<KeySet, String> {
        let Metadata { jwks_uri, .. } = self.find_metadata()?;
        let url =
            protected_url(&jwks_uri).ok_or_else(|| format!("{jwks_uri} is not an `https` URL"))?;
        KeySet::from_jwks(&self.get(&url)?).map_err(|fault| format!("{url} {fault}"))
    }

    pub(super) fn find_metadata(&self) -> Result<Metadata, String> {
        // OpenID puts its name after the issuer's path, and RFC 8414 before it.
        let path = self.url.path().trim_end_matches('/');
        let mut faults = Vec::new();
        for well_known in [
            format!("{path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{path}"),
        ] {
            let mut url = self.url.clone();
            url.set_path(&well_known);
            match self.fetch_metadata(&url) {
                Ok(metadata) => return Ok(metadata),
                Err(fault) => faults.push(fault),
            }
        }
        Err(faults.join("; "))
    }

    fn fetch_metadata(&self, url: &Url) -> Result<Metadata, String> {
        let metadata: Metadata =
            serde_json::from_slice(&self.get(url)?).map_err(|fault| format!("{url}: {fault}"))?;
        // Both standards require this, since one host may serve several issuers.
        if metadata.issuer != self.name {
            return Err(format!("{url} describes `{}`, and not `{}`", metadata.issuer, self.name));
        }
        Ok(metadata)
    }

    fn get(&self, url: &Url) -> Result<Vec<u8>, String> {
        read_body(url, self.agent.get(url.as_str()).call())
    }
}

/// The body of an answer that reports success.
pub(super) fn read_body(
    url: &Url,
    answer: Result<Response<Body>, ureq::Error>,
) -> Result<Vec<u8>, String> {
    let failed = |cause| format!("{url}: {cause}");
    let mut response = answer.map_err(failed)?;
    if !response.status().is_success() {
        return Err(format!("{url}: http status: {}", response.status().as_u16()));
    }
    response.body_mut().with_config().limit(MAX_BYTES).read_to_vec().map_err(failed)
}

/// A URL whose answer nobody on the network can change.
pub(super) fn protected_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_loopback = match url.host()? {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    match url.scheme() {
        "https" => Some(url),
        "http" if is_loopback => Some(url),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::protected_url;

    #[test]
    fn plain_http_is_accepted_only_on_loopback() {
        for url in
            ["https://login.example", "http://localhost:9/a", "http://127.0.0.1", "http://[::1]"]
        {
            assert!(protected_url(url).is_some(), "{url}");
        }
        for url in ["http://login.example", "http://localhost.example", "ftp://127.0.0.1", "login"]
        {
            assert!(protected_url(url).is_none(), "{url}");
        }
    }
}
