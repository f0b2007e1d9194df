//! A request, checked for form and not yet sent.
//!
//! Invariant: nothing put into a `Request` can end a line, add a header or name a second host. Its
//! URL is parsed once; the gate judges that result, and the client sends it.

use std::rc::Rc;
use std::time::Duration;

use data_encoding::BASE64;
use percent_encoding::percent_decode_str;
use synsema_bytecode::capability::Endpoint;
use synsema_bytecode::escape::visible;
use ureq::http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, HOST, TRANSFER_ENCODING};
use ureq::http::{self, HeaderMap, HeaderName, HeaderValue, Method};
use url::{Host, ParseError, Position, Url};

use crate::error::{Error, Result};
use crate::gate::Step;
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
    body: Option<(Vec<u8>, Option<&'static str>)>,
    timeout: Duration,
    /// The secrets whose content is somewhere in it.
    secrets: Vec<Rc<Secret>>,
}

impl Request {
    pub(crate) fn new(method: &str, url: &str) -> Result<Self> {
        let Ok(method) = Method::from_bytes(method.to_ascii_uppercase().as_bytes()) else {
            fail!("the method must be one word, such as GET")
        };
        let writes_port = writes_port(authority(url)?);
        let url = Url::parse(url).map_err(invalid_url)?;
        // Under a scheme that it does not know, the parser leaves the host as it was written.
        let host = Host::parse(url.host_str().ok_or_else(no_host)?).map_err(invalid_url)?;
        let written_port = url.port_or_known_default().filter(|_| writes_port);
        let (headers, body, timeout) = (HeaderMap::new(), None, DEFAULT_TIMEOUT);
        Ok(Self { method, url, host, written_port, headers, body, timeout, secrets: Vec::new() })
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
        let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) else {
            fail!("the header '{shown}' holds a line break or another control character")
        };
        self.headers.try_append(name, value).map_err(|_| Error::new("too many headers"))?;
        Ok(())
    }

    /// Appends `key=value` pairs that are already encoded.
    pub(crate) fn add_query(&mut self, pairs: &str) {
        let query = match self.url.query() {
            _ if pairs.is_empty() => return,
            None | Some("") => pairs.to_owned(),
            Some(written) => format!("{written}&{pairs}"),
        };
        self.url.set_query(Some(&query));
    }

    /// A `Content-Type` header of the program's own wins over `content_type`.
    pub(crate) fn set_body(&mut self, body: Vec<u8>, content_type: Option<&'static str>) {
        self.body = Some((body, content_type));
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

    pub(super) fn is_https(&self) -> bool {
        self.url.scheme() == "https"
    }

    /// What a grant must cover.
    pub(super) fn endpoint(&self) -> Endpoint {
        Endpoint::new(&self.host.to_string(), self.written_port)
    }

    /// Only GET and HEAD are taken to change nothing.
    pub(super) fn irreversible_step(&self) -> Option<Step> {
        (![Method::GET, Method::HEAD].contains(&self.method)).then(|| Step::Request {
            method: self.method.to_string(),
            host: self.host.to_string(),
            port: self.written_port,
        })
    }

    pub(super) fn host(&self) -> &Host {
        &self.host
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The port to connect to, unless the scheme is not one of ours.
    pub(super) fn port(&self) -> Option<u16> {
        self.url.port_or_known_default().filter(|_| matches!(self.url.scheme(), "http" | "https"))
    }

    /// Methods that expect a body get an empty one, so that its length is sent.
    pub(super) fn body(&self) -> Option<&[u8]> {
        let expects_body = [Method::POST, Method::PUT, Method::PATCH].contains(&self.method);
        self.body.as_ref().map(|(body, _)| body.as_slice()).or(expects_body.then_some(&[]))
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
        let content_type = self.body.as_ref().and_then(|(_, kind)| kind.map(str::to_owned));
        for (name, value) in [(AUTHORIZATION, self.credentials()), (CONTENT_TYPE, content_type)] {
            if let Some(value) = value.filter(|_| !self.headers.contains_key(&name)) {
                head = head.header(name, value);
            }
        }
        self.headers.iter().fold(head, |head, (name, value)| head.header(name, value))
    }

    fn credentials(&self) -> Option<String> {
        let (user, password) = (self.url.username(), self.url.password().unwrap_or_default());
        let pair: Vec<u8> = percent_decode_str(&format!("{user}:{password}")).collect();
        (pair != b":").then(|| format!("Basic {}", BASE64.encode(&pair)))
    }
}

/// The text between `://` and the path. The parser would repair `http:host`, `http:///host`, a
/// backslash or a line break, and a reader of the program may not expect the host that results.
fn authority(url: &str) -> Result<&str> {
    let (_, rest) = url.trim().split_once(':').ok_or_else(no_host)?;
    let authority = rest.strip_prefix("//").and_then(|rest| rest.split(['/', '?', '#']).next());
    match authority {
        None | Some("") => Err(no_host()),
        Some(text) if text.contains(|each: char| each == '\\' || each.is_control()) => {
            fail!("invalid URL: a backslash or control character comes before the path")
        }
        Some(text) => Ok(text),
    }
}

/// The parser forgets a port that is the scheme's default, but a grant may name it.
fn writes_port(authority: &str) -> bool {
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
