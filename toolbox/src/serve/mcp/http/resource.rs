//! The server as a protected resource: its addresses, and what RFC 9728 has it tell a client.

use hyper::StatusCode;
use hyper::header::{HeaderValue, WWW_AUTHENTICATE};
use serde_json::json;
use url::Url;

use crate::serve::http::{HttpError, Response, error_response, json_response};
use crate::serve::identity::Unidentified;

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub(super) struct Resource {
    /// The URL exactly as it was given, which a client must ask its issuer for.
    name: String,
    url: Url,
    metadata_url: Url,
}

impl Resource {
    pub(super) fn new(name: &str) -> Result<Self, HttpError> {
        let url = match Url::parse(name) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return Err(HttpError::BadUrl(name.to_owned())),
        };
        let own_path = if url.path() == "/" { "" } else { url.path() };
        let mut metadata_url = url.clone();
        metadata_url.set_path(&format!("{METADATA_PATH}{own_path}"));
        Ok(Self { name: name.to_owned(), url, metadata_url })
    }

    pub(super) fn url(&self) -> &Url {
        &self.url
    }

    pub(super) fn is_endpoint(&self, path: &str) -> bool {
        path == self.url.path()
    }

    /// Some clients look without the endpoint's path.
    pub(super) fn is_metadata(&self, path: &str) -> bool {
        path == self.metadata_url.path() || path == METADATA_PATH
    }

    pub(super) fn metadata(&self, issuer: &str) -> Response {
        let metadata = json!({
            "resource": self.name,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        json_response(StatusCode::OK, metadata.to_string())
    }

    /// Tells a client with no usable token where to learn how to get one.
    pub(super) fn challenge(&self, fault: Unidentified) -> Response {
        let mut challenge = format!(r#"Bearer resource_metadata="{}""#, self.metadata_url);
        match fault {
            Unidentified::NoKeys => return error_response(StatusCode::SERVICE_UNAVAILABLE, &fault),
            // RFC 6750 has no error code for a request that did not try.
            Unidentified::NoToken => {}
            _ => challenge += &format!(r#", error="invalid_token", error_description="{fault}""#),
        }
        let mut response = error_response(StatusCode::UNAUTHORIZED, &fault);
        // A parsed URL is ASCII with no control, so this always fits.
        if let Ok(challenge) = HeaderValue::try_from(challenge) {
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        }
        response
    }
}
