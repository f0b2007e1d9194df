//! Which web pages may send requests, and the headers by which a browser learns that.

use hyper::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_REQUEST_HEADERS, HeaderValue, ORIGIN, VARY,
};
use hyper::{HeaderMap, StatusCode};
use url::{Position, Url};

use crate::serve::http::{HttpError, Response};

/// Each as a browser writes it.
pub(super) struct Origins(Vec<String>);

impl Origins {
    pub(super) fn new(own: &Url, others: &[String]) -> Result<Self, HttpError> {
        let mut origins = vec![own[..Position::BeforePath].to_owned()];
        for written in others {
            origins.push(normalize(written).ok_or_else(|| HttpError::BadOrigin(written.clone()))?);
        }
        Ok(Self(origins))
    }

    /// A request with no `Origin` is not from another page.
    pub(super) fn allow(&self, request: &HeaderMap) -> bool {
        let is_allowed = |origin: &HeaderValue| self.0.iter().any(|allowed| allowed == origin);
        request.get_all(ORIGIN).iter().all(is_allowed)
    }
}

/// Lower-cases the host and drops a default port. An origin has no user, path or wildcard.
fn normalize(written: &str) -> Option<String> {
    let url = Url::parse(written).ok()?;
    let is_bare = url.username().is_empty() && matches!(&url[Position::BeforePath..], "" | "/");
    if !is_bare || url.host_str()?.contains('*') {
        return None;
    }
    Some(url[..Position::BeforePath].to_owned())
}

/// The answer to the question that a browser asks before a page's first request.
pub(super) fn preflight(request: &HeaderMap) -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("GET, POST"));
    if let Some(wanted) = request.get(ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone());
    }
    response
}

/// Lets a page of an allowed origin read a response.
pub(super) fn share_with(origin: HeaderValue, response: &mut Response) {
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("WWW-Authenticate"));
    headers.insert(VARY, HeaderValue::from_static("Origin"));
}

#[cfg(test)]
mod tests {
    use super::normalize;

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        assert_eq!(normalize("https://Chat.Example:443/").unwrap(), "https://chat.example");
        assert_eq!(normalize("http://localhost:5173").unwrap(), "http://localhost:5173");
        assert_eq!(normalize("chrome-extension://abc").unwrap(), "chrome-extension://abc");
        for written in ["*", "null", "chat.example", "https://*.example", "https://chat.example/a"]
        {
            assert_eq!(normalize(written), None, "{written}");
        }
    }
}
