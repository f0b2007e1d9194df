//! Responses, and the headers that every one of them has.

use std::io;

use askama::Template;
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, LOCATION, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use http::{HeaderName, HeaderValue, StatusCode};
use synsema_toolbox::internal::{DeskError, PageBody, SignInError};

pub(crate) type Request = http::Request<Vec<u8>>;
pub(crate) type Response = http::Response<PageBody>;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// Why a request was not carried out.
#[derive(Debug)]
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    /// It is not escaped.
    pub(crate) cause: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, cause: impl ToString) -> Self {
        Self { status, cause: cause.to_string() }
    }

    pub(crate) fn bad_request(cause: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, cause)
    }

    pub(crate) fn forbidden(cause: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, cause)
    }

    pub(crate) fn no_such_page() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no such page")
    }
}

impl From<DeskError> for Problem {
    fn from(error: DeskError) -> Self {
        let status = match error {
            DeskError::NotFound(_) => StatusCode::NOT_FOUND,
            DeskError::Forbidden(_) => StatusCode::FORBIDDEN,
            DeskError::Conflict(_) => StatusCode::CONFLICT,
            DeskError::Toolbox(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl From<SignInError> for Problem {
    fn from(error: SignInError) -> Self {
        let status = match error {
            SignInError::Refused(_) => StatusCode::UNAUTHORIZED,
            SignInError::Issuer => StatusCode::BAD_GATEWAY,
        };
        Self::new(status, error)
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, error)
    }
}

pub(crate) fn with_body(status: StatusCode, content_type: &str, body: PageBody) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    for (name, value) in [
        (CONTENT_TYPE, content_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_FRAME_OPTIONS, "DENY"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // With `no-referrer`, a browser would post our own forms with `Origin: null`.
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        add_header(&mut response, name, value);
    }
    response
}

pub(crate) fn text(status: StatusCode, content_type: &str, text: String) -> Response {
    with_body(status, content_type, PageBody::Whole(text.into_bytes()))
}

pub(crate) fn plain(status: StatusCode, line: &str) -> Response {
    text(status, "text/plain; charset=utf-8", format!("{line}\n"))
}

pub(crate) fn html(status: StatusCode, page: &impl Template) -> Response {
    match page.render() {
        Ok(html) => text(status, "text/html; charset=utf-8", html),
        Err(fault) => plain(StatusCode::INTERNAL_SERVER_ERROR, &fault.to_string()),
    }
}

pub(crate) fn redirect(url: &str) -> Response {
    let mut response = plain(StatusCode::SEE_OTHER, "");
    add_header(&mut response, LOCATION, url);
    response
}

/// A value with a control character is left out, so no text can add a header of its own.
pub(crate) fn add_header(response: &mut Response, name: HeaderName, value: &str) {
    if let Ok(value) = HeaderValue::from_str(value) {
        response.headers_mut().append(name, value);
    }
}
