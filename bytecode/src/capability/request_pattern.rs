//! A set of requests, by method, host and path: `GET api.pay.example/v1/charges/*`.
//!
//! Invariant: as for a grant, a pattern that is in doubt does not match.

use std::fmt;
use std::str::FromStr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::host::HostPattern;
use super::request_path::RequestPath;
use super::scope::Reach;
use super::{Capability, CapabilityError, Endpoint, Grant, MAX_SCOPE_BYTES};

/// What a [`RequestPattern`] is matched against, taken from the parsed URL that will be sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestLine {
    /// In capitals.
    pub method: String,
    /// As a URL parser gives it.
    pub host: String,
    /// If the URL writes one.
    pub port: Option<u16>,
    /// Percent-encoded, with no query.
    pub path: String,
}

/// A set of requests. It displays, and is stored, in one canonical spelling.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RequestPattern {
    /// In capitals, or `None` for any.
    method: Option<String>,
    host: HostPattern,
    path: RequestPath,
}

impl RequestPattern {
    /// Whether a request is in the set.
    pub fn matches(&self, request: &RequestLine) -> bool {
        self.method.as_ref().is_none_or(|method| *method == request.method)
            && self.host.covers(&Endpoint::new(&request.host, request.port).0)
            && self.path.matches(&request.path)
    }

    /// Whether one of these patterns matches every request that this one does.
    pub fn is_within(&self, patterns: &[Self]) -> bool {
        patterns.iter().any(|wide| {
            (wide.method.is_none() || wide.method == self.method)
                && wide.host.covers(&self.host)
                && wide.path.covers(&self.path)
        })
    }

    /// Whether some request may match both patterns.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.method.is_none() || other.method.is_none() || self.method == other.method)
            && self.host.overlaps(&other.host)
            && self.path.overlaps(&other.path)
    }

    /// Whether a grant may cover the host of some request in the set.
    pub fn overlaps_grant(&self, grant: &Grant) -> bool {
        match (grant.capability(), grant.reach()) {
            (Capability::Net, None) => true,
            (Capability::Net, Some(Reach::Hosts(hosts))) => self.host.overlaps(hosts),
            _ => false,
        }
    }

    pub(super) fn method(&self) -> Option<&str> {
        self.method.as_deref()
    }
}

impl FromStr for RequestPattern {
    type Err = RequestPatternError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() > MAX_SCOPE_BYTES {
            return Err(CapabilityError::TooLong.into());
        }
        let words: Vec<&str> = text.split_whitespace().collect();
        let [method, location] = *words else { return Err(RequestPatternError::Form) };
        // A scheme would read like a limit, and be none.
        if location.split_once("://").is_some_and(|(start, _)| !start.contains([':', '/'])) {
            return Err(RequestPatternError::Scheme);
        }
        let (host, path) = split_location(location)?;
        Ok(Self {
            method: parse_method(method)?,
            host: parse_host(host)?,
            path: RequestPath::parse(path)?,
        })
    }
}

fn parse_method(word: &str) -> Result<Option<String>, RequestPatternError> {
    if word == "*" {
        return Ok(None);
    }
    if !word.chars().all(|character| character.is_ascii_alphabetic() || character == '-') {
        return Err(RequestPatternError::Method);
    }
    Ok(Some(word.to_ascii_uppercase()))
}

fn parse_host(host: &str) -> Result<HostPattern, RequestPatternError> {
    // Two colons start an IPv6 address, and one a port.
    let is_missing = host.is_empty() || (host.starts_with(':') && !host.starts_with("::"));
    // The parser of `net` scopes would drop what comes before an `@`.
    if is_missing || host.contains(['@', '#', '\\']) {
        return Err(RequestPatternError::Form);
    }
    Ok(HostPattern::parse(host)?)
}

/// The host and the path. An address range has a slash of its own, as in `10.0.0.0/8/health`.
fn split_location(location: &str) -> Result<(&str, &str), RequestPatternError> {
    let mut slashes = location.match_indices('/').map(|(position, _)| position);
    let first = slashes.next().ok_or(RequestPatternError::NoPath)?;
    let second = slashes.next();
    let (up_to_second, _) = location.split_at(second.unwrap_or(location.len()));
    if !is_range(up_to_second) {
        return Ok(location.split_at(first));
    }
    Ok(location.split_at(second.ok_or(RequestPatternError::NoPath)?))
}

/// A range must start at its first address, so `10.0.0.7/2` is one address and a path.
fn is_range(text: &str) -> bool {
    let Some((address, rest)) = text.split_once('/') else { return false };
    let (length, _port) = rest.split_once(':').unwrap_or((rest, ""));
    let address = address.trim_matches(['[', ']']);
    format!("{address}/{length}").parse().is_ok_and(|range: IpNet| range == range.trunc())
}

impl fmt::Display for RequestPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}{}", self.method().unwrap_or("*"), self.host, self.path)
    }
}

impl TryFrom<String> for RequestPattern {
    type Error = RequestPatternError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<RequestPattern> for String {
    fn from(pattern: RequestPattern) -> Self {
        pattern.to_string()
    }
}

/// Why some text is not a [`RequestPattern`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says it")]
pub enum RequestPatternError {
    #[error("write a method, a host and a path, as in `POST api.example/v1/refunds`")]
    Form,
    #[error("a method is one word, such as `GET`, or `*` for any")]
    Method,
    #[error("leave out the scheme, as in `POST api.example/v1/refunds`")]
    Scheme,
    #[error("a path must follow the host; `/**` matches any")]
    NoPath,
    #[error("a request is matched without its query, so a path cannot hold `?` or `#`")]
    Query,
    #[error("a wildcard is a whole segment: `*` for one, or `**` at the end for the rest")]
    Wildcard,
    #[error("a path cannot hold a backslash, or a segment that stands for `.` or `..`")]
    DotSegment,
    #[error(transparent)]
    Host(#[from] CapabilityError),
}
