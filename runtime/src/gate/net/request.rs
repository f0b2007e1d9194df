//! A request, checked for form and not yet sent.
//!
//! Invariant: nothing put into a `Request` can end a line, add a header or name a second host. Its
//! URL is parsed once; the gate judges that result, and the client sends it.

use std::rc::Rc;
use std::time::Duration;

use data_encoding::BASE64;
use percent_encoding::percent_decode_str;
use synsema_bytecode::capability::{Endpoint, RequestLine};
use synsema_bytecode::escape::visible;
use ureq::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HOST, TRANSFER_ENCODING};
use ureq::http::{self, HeaderMap, HeaderName, HeaderValue, Method};
use url::{Host, ParseError, Position, Url};

use crate::error::{Error, Result};
use crate::value::Secret;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Long enough to mean "never", and short enough to add to any clock reading.
const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

pub(crate) struct Request {
    method: Method,
    url: Url,
    host: Host,
    /// The port, if the URL writes one, even the scheme's default.
    written_port: Option<u16>,
    headers: HeaderMap,
    body: Option<Vec<u8>>,
    /// The body's type, for when the program sets no header for it.
    content_type: Option<&'static str>,
    timeout: Duration,
    /// The secrets whose content is somewhere in it.
    secrets: Vec<Rc<Secret>>,
    /// A copy with their placeholders instead, if it has secrets and may be described.
    redacted: Option<Box<Self>>,
    /// Whether it is a step whatever its method, because it could carry private data out.
    pub(super) is_held: bool,
}

impl Request {
    pub(crate) fn new(method: &str, url: &str) -> Result<Self> {
        let Ok(method) = Method::from_bytes(method.to_ascii_uppercase().as_bytes()) else {
            fail!("the method must be one word, such as GET")
        };
        // The text is looked at before it is parsed, since the parser repairs and forgets things.
        let has_written_port = has_port(authority(url)?);
        let url = Url::parse(url).map_err(invalid_url)?;
        // Under a scheme that it does not know, the parser leaves the host as it was written.
        let host = url.host_str().ok_or_else(no_host)?;
        let host = Host::parse(host).map_err(invalid_url)?;
        let written_port = if has_written_port { url.port_or_known_default() } else { None };
        Ok(Self {
            method,
            url,
            host,
            written_port,
            headers: HeaderMap::new(),
            body: None,
            content_type: None,
            timeout: DEFAULT_TIMEOUT,
            secrets: Vec::new(),
            redacted: None,
            is_held: false,
        })
    }

    pub(crate) fn add_header(&mut self, name: &str, value: &str) -> Result<()> {
        let shown = visible(name);
        let Ok(name) = HeaderName::from_bytes(name.as_bytes()) else {
            fail!("a header name must be one word of ASCII letters, digits and dashes")
        };
        // `Host` can pick another site at the same address; the others can hide a second request.
        if [HOST, CONTENT_LENGTH, TRANSFER_ENCODING].contains(&name) {
            fail!("the header '{shown}' is set by the runtime, and a program cannot set it");
        }
        // The value may be a secret, so the message does not quote it.
        let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) else {
            fail!("the header '{shown}' holds a line break or another control character")
        };
        self.headers.try_append(name, value).map_err(|_| Error::new("too many headers"))?;
        Ok(())
    }

    /// Appends `key=value` pairs that are already encoded.
    pub(crate) fn add_query(&mut self, pairs: &str) {
        if pairs.is_empty() {
            return;
        }
        let query = match self.url.query() {
            None | Some("") => pairs.to_owned(),
            Some(written) => format!("{written}&{pairs}"),
        };
        self.url.set_query(Some(&query));
    }

    /// A `Content-Type` header of the program's own wins over `content_type`.
    pub(crate) fn set_body(&mut self, body: Vec<u8>, content_type: Option<&'static str>) {
        self.body = Some(body);
        self.content_type = content_type;
    }

    pub(crate) fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout.min(MAX_TIMEOUT);
    }

    /// Declares the secrets that were written into it, for the gate to judge.
    pub(crate) fn set_secrets(&mut self, secrets: Vec<Rc<Secret>>) {
        self.secrets = secrets;
    }

    pub(crate) fn secrets(&self) -> &[Rc<Secret>] {
        &self.secrets
    }

    /// Gives it the copy to be described from, which has placeholders for its secrets.
    pub(crate) fn set_redacted(&mut self, redacted: Self) {
        self.redacted = Some(Box::new(redacted));
    }

    pub(super) fn redacted(&self) -> &Self {
        self.redacted.as_deref().unwrap_or(self)
    }

    pub(super) fn is_https(&self) -> bool {
        self.url.scheme() == "https"
    }

    /// What a grant must cover.
    pub(super) fn endpoint(&self) -> Endpoint {
        Endpoint::new(&self.host.to_string(), self.written_port)
    }

    /// What a pattern of requests must match. Its path may hold a secret.
    pub(super) fn line(&self) -> RequestLine {
        RequestLine {
            method: self.method.to_string(),
            host: self.host.to_string(),
            port: self.written_port,
            path: self.url.path().to_owned(),
        }
    }

    /// In capitals.
    pub(crate) fn method(&self) -> &str {
        self.method.as_str()
    }

    pub(super) fn host(&self) -> &Host {
        &self.host
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The port to connect to, unless the scheme is not one of ours.
    pub(super) fn port(&self) -> Option<u16> {
        match self.url.scheme() {
            "http" | "https" => self.url.port_or_known_default(),
            _ => None,
        }
    }

    /// Methods that expect a body get an empty one, so that its length is sent.
    pub(super) fn body(&self) -> Option<&[u8]> {
        if let Some(body) = &self.body {
            return Some(body);
        }
        if [Method::POST, Method::PUT, Method::PATCH].contains(&self.method) {
            return Some(&[]);
        }
        None
    }

    /// The URL with no credentials and no fragment, so that the client's own parser sees an
    /// authority with nothing in it but the judged host and port.
    pub(in crate::gate) fn uri(&self) -> String {
        let location = &self.url[Position::BeforeHost..Position::AfterQuery];
        format!("{}://{location}", self.url.scheme())
    }

    /// The request line and the headers.
    pub(super) fn head(&self) -> http::request::Builder {
        let mut head = http::Request::builder().method(&self.method).uri(self.uri());
        for (name, value) in self.headers() {
            head = head.header(name, value);
        }
        head
    }

    /// The program's headers, after those that follow from the URL and the body.
    pub(super) fn headers(&self) -> Vec<(HeaderName, Vec<u8>)> {
        let mut headers = Vec::new();
        // A header that the program set wins over one that follows from the URL or the body.
        if let Some(credentials) = self.basic_credentials()
            && !self.headers.contains_key(AUTHORIZATION)
        {
            headers.push((AUTHORIZATION, credentials.into_bytes()));
        }
        if let Some(content_type) = self.content_type
            && !self.headers.contains_key(CONTENT_TYPE)
        {
            headers.push((CONTENT_TYPE, content_type.into()));
        }
        for (name, value) in &self.headers {
            headers.push((name.clone(), value.as_bytes().to_vec()));
        }
        headers
    }

    /// The URL's user and password, as the value of an `Authorization` header.
    fn basic_credentials(&self) -> Option<String> {
        let user = self.url.username();
        let password = self.url.password().unwrap_or_default();
        if user.is_empty() && password.is_empty() {
            return None;
        }
        let pair: Vec<u8> = percent_decode_str(&format!("{user}:{password}")).collect();
        Some(format!("Basic {}", BASE64.encode(&pair)))
    }
}

/// The text between `://` and the path. The parser would repair `http:host`, `http:///host`, a
/// backslash or a line break, and a reader of the program may not expect the host that results.
fn authority(url: &str) -> Result<&str> {
    let (_, rest) = url.trim().split_once(':').ok_or_else(no_host)?;
    let rest = rest.strip_prefix("//").ok_or_else(no_host)?;
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    if authority.is_empty() {
        return Err(no_host());
    }
    if authority.contains(|character: char| character == '\\' || character.is_control()) {
        fail!("invalid URL: a backslash or control character comes before the path");
    }
    Ok(authority)
}

/// The parser forgets a port that is the scheme's default, but a grant may name it.
fn has_port(authority: &str) -> bool {
    authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

fn invalid_url(fault: ParseError) -> Error {
    match fault {
        ParseError::EmptyHost | ParseError::RelativeUrlWithoutBase => no_host(),
        _ => Error::new(format!("invalid URL: {fault}")),
    }
}

fn no_host() -> Error {
    Error::new("the URL has no host; it must start with http:// or https:// and a host")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(url: &str) -> Option<String> {
        Request::new("GET", url).ok().map(|request| request.endpoint().to_string())
    }

    #[test]
    fn the_endpoint_has_a_port_only_if_the_url_writes_one() {
        for (url, expected) in [
            ("https://Shop.example/a:1", "shop.example"),
            ("https://shop.example:443/", "shop.example:443"),
            ("http://ana:80@shop.example", "shop.example"),
            ("http://shop.example:?to=b:80", "shop.example"),
            ("http://[::1]/", "::1"),
            ("http://[::1]:80/", "[::1]:80"),
        ] {
            assert_eq!(endpoint(url).as_deref(), Some(expected), "{url}");
        }
    }

    #[test]
    fn a_url_that_the_parser_would_repair_is_refused() {
        for url in ["http:a.example", "http:///a.example", "http://a\t.example", "http://a\\@b"] {
            assert_eq!(endpoint(url), None, "{url}");
        }
        assert_eq!(endpoint(" http://a.example/b\\c\n").as_deref(), Some("a.example"));
    }

    #[test]
    fn the_client_is_given_the_host_that_was_judged_and_no_credentials() {
        let request = Request::new("GET", "http://a.example@%62.example:81/x y?z#top").unwrap();
        assert_eq!(request.endpoint().to_string(), "b.example:81");
        assert_eq!(request.head().uri_ref().unwrap(), "http://b.example:81/x%20y?z");
    }

    #[test]
    fn a_header_that_could_hide_a_request_is_refused_without_quoting_it() {
        let mut request = Request::new("POST", "http://a.example").unwrap();
        for (name, value) in
            [("content-LENGTH", "hidden"), ("Transfer-Encoding", "hidden"), ("X-Key", "hidden\0")]
        {
            let message = request.add_header(name, value).unwrap_err().to_string();
            assert!(message.contains(name) && !message.contains("hidden"), "{message}");
        }
        request.add_header("X-Key", "año\tnuevo").unwrap();
    }
}
