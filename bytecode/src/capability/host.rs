//! The scopes of `net`: a name, an address or a range, perhaps with a port.
//!
//! Invariant: hosts are compared whole and in one canonical spelling, and no name is ever resolved.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use super::CapabilityError;
use super::address::{is_localhost, is_private};
use super::pattern::{Pattern, is_wildcard};

/// Where a request goes: the host of its URL, and the port if the URL writes one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(pub(super) HostPattern);

impl Endpoint {
    /// Takes the host as a URL parser gives it. An IPv6 address may have its brackets.
    pub fn new(host: &str, written_port: Option<u16>) -> Self {
        let name = || Hosts::Names(Pattern::Literal(host.to_ascii_lowercase()));
        let hosts = parse_address(host).map_or_else(name, Hosts::Address);
        Self(HostPattern { hosts, port: written_port })
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct HostPattern {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    Names(Pattern),
    Address(IpAddr),
    Range(IpNet),
}

impl HostPattern {
    pub(super) fn parse(scope: &str) -> Result<Self, CapabilityError> {
        let authority = match (scope.split_once("://"), scope.split_once('/')) {
            (Some((scheme, rest)), _) if !scheme.contains('/') => authority(rest),
            (_, Some((start, rest))) => match parse_address(start) {
                Some(start) => return Self::parse_range(scope, start, rest),
                None => authority(scope),
            },
            (_, None) => without_credentials(scope),
        };
        if let Some(address) = parse_address(authority) {
            return Ok(Self { hosts: Hosts::Address(address), port: None });
        }
        let (host, port) = split_port(authority)?;
        let hosts = match parse_address(host) {
            Some(address) => Hosts::Address(address),
            None if host.contains(':') => return Err(CapabilityError::Port),
            None => Hosts::Names(Pattern::parse(canonical_name(host))),
        };
        Ok(Self { hosts, port })
    }

    fn parse_range(scope: &str, start: IpAddr, rest: &str) -> Result<Self, CapabilityError> {
        let (length, port) = split_port(rest)?;
        let range = length.parse().ok().and_then(|length| IpNet::new(start, length).ok());
        let range = range.ok_or_else(|| CapabilityError::Range(scope.to_owned()))?;
        Ok(Self { hosts: Hosts::Range(range.trunc()), port })
    }

    /// Parses a host that a secret is tied to, where a wildcard may only stand for subdomains.
    pub(super) fn parse_binding(scope: &str) -> Result<Self, CapabilityError> {
        let pattern = Self::parse(scope)?;
        let is_specific = match &pattern.hosts {
            Hosts::Names(Pattern::Glob(glob)) => glob.strip_prefix("*.").is_some_and(|domain| {
                !domain.contains(is_wildcard) && domain.trim_matches('.').contains('.')
            }),
            Hosts::Names(Pattern::Literal(name)) => !name.is_empty(),
            Hosts::Address(_) | Hosts::Range(_) => true,
        };
        if is_specific { Ok(pattern) } else { Err(CapabilityError::Binding(pattern.to_string())) }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.covers_port(other)
            && match (&self.hosts, &other.hosts) {
                (Hosts::Names(wide), Hosts::Names(narrow)) => wide.covers(narrow),
                (Hosts::Names(names), Hosts::Address(address)) => {
                    names.matches(&address.to_string())
                }
                (Hosts::Names(names), Hosts::Range(_)) => names.is_any(),
                (Hosts::Address(one), Hosts::Address(another)) => one == another,
                (Hosts::Range(range), Hosts::Address(address)) => range.contains(address),
                (Hosts::Range(wide), Hosts::Range(narrow)) => wide.contains(narrow),
                _ => false,
            }
    }

    /// Whether it picks out the endpoint, or the address that it resolved to, with no wildcard.
    pub(super) fn names(&self, endpoint: &Endpoint, resolved: IpAddr) -> bool {
        let is_that_address = self.hosts == Hosts::Address(resolved.to_canonical());
        (is_that_address && self.covers_port(&endpoint.0))
            || (!self.has_wildcard() && self.covers(&endpoint.0))
    }

    /// Whether it spells out what may be a private address, which no wildcard reaches. Any range is
    /// taken to hold one. Where another name leads is not known until it is looked up.
    pub(super) fn spells_private(&self) -> bool {
        match &self.hosts {
            Hosts::Names(Pattern::Literal(name)) => is_localhost(name),
            Hosts::Names(Pattern::Glob(_)) => false,
            Hosts::Address(address) => is_private(*address),
            Hosts::Range(_) => true,
        }
    }

    /// What both cover. Two hosts of bindings either nest or share nothing.
    pub(super) fn common(&self, other: &Self) -> Option<Self> {
        let port = self.port.or(other.port);
        let candidates = [self, other].map(|each| Self { hosts: each.hosts.clone(), port });
        candidates.into_iter().find(|each| self.covers(each) && other.covers(each))
    }

    /// Whether some endpoint may be covered by both. Two wildcards are taken to share one.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let may_share_port = self.covers_port(other) || other.covers_port(self);
        let is_many = |pattern: &Self| pattern.has_wildcard() || pattern.is_range();
        self.common(other).is_some() || (may_share_port && is_many(self) && is_many(other))
    }

    /// The one endpoint that is spelt as this pattern is.
    pub(super) fn literal(&self) -> Endpoint {
        match &self.hosts {
            Hosts::Names(names) => Endpoint::new(names.as_str(), self.port),
            Hosts::Address(_) | Hosts::Range(_) => Endpoint(self.clone()),
        }
    }

    pub(super) fn or_port(self, default: u16) -> Self {
        Self { port: self.port.or(Some(default)), ..self }
    }

    /// Its spelling in a URL, where an IPv6 address has brackets even with no port.
    pub(super) fn in_url(&self) -> String {
        match (&self.hosts, self.port) {
            (Hosts::Address(IpAddr::V6(address)), None) => format!("[{address}]"),
            _ => self.to_string(),
        }
    }

    fn covers_port(&self, other: &Self) -> bool {
        self.port.is_none() || self.port == other.port
    }

    pub(super) fn has_wildcard(&self) -> bool {
        matches!(self.hosts, Hosts::Names(Pattern::Glob(_)))
    }

    pub(super) fn is_range(&self) -> bool {
        matches!(self.hosts, Hosts::Range(_))
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.hosts, self.port) {
            (Hosts::Address(IpAddr::V6(address)), Some(_)) => write!(f, "[{address}]"),
            (Hosts::Address(address), _) => address.fmt(f),
            (Hosts::Range(range), _) => range.fmt(f),
            (Hosts::Names(names), _) => f.write_str(names.as_str()),
        }?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// The host and port at the start of what follows a URL's `://`.
pub(super) fn authority(rest: &str) -> &str {
    without_credentials(rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest))
}

fn without_credentials(authority: &str) -> &str {
    authority.rsplit_once('@').map_or(authority, |(_, host)| host)
}

fn split_port(text: &str) -> Result<(&str, Option<u16>), CapabilityError> {
    let Some((host, digits)) = text.rsplit_once(':') else { return Ok((text, None)) };
    match digits.parse() {
        Ok(port) if !digits.starts_with(['0', '+']) => Ok((host, Some(port))),
        _ => Err(CapabilityError::Port),
    }
}

/// An IPv4 address inside `::ffff:0:0/96` is that IPv4 address, since a socket treats it so.
fn parse_address(text: &str) -> Option<IpAddr> {
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    bare.parse().ok().map(|address: IpAddr| address.to_canonical())
}

/// Lower case, and in its `xn--` form, as the host of a parsed URL is.
fn canonical_name(name: &str) -> String {
    match (!name.is_ascii()).then(|| url::Host::parse(name)) {
        Some(Ok(url::Host::Domain(ascii))) => ascii,
        _ => name.to_ascii_lowercase(),
    }
}
