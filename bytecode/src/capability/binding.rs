//! The hosts that a secret is tied to.

use std::fmt;
use std::net::IpAddr;

use super::host::HostPattern;
use super::{Endpoint, Grant, Use};

/// Where a bound secret may be sent. It grants no request by itself.
#[derive(Clone, Debug)]
pub struct Binding(Vec<HostPattern>);

impl Binding {
    /// The hosts of all the grants that cover a secret; `None` if none of them ties it to any.
    pub fn of(grants: &[Grant], secret: &Use) -> Option<Self> {
        let covering = grants.iter().filter(|grant| grant.covers(secret));
        let hosts: Vec<_> = covering.flat_map(|grant| grant.binding.iter().cloned()).collect();
        (!hosts.is_empty()).then_some(Self(hosts))
    }

    /// The hosts that are in both; `None` if there are none.
    pub fn common(&self, other: &Self) -> Option<Self> {
        let mut hosts = Vec::new();
        for host in self.0.iter().flat_map(|own| other.0.iter().filter_map(|it| own.common(it))) {
            if !hosts.contains(&host) {
                hosts.push(host);
            }
        }
        (!hosts.is_empty()).then_some(Self(hosts))
    }

    /// Whether the secret may go to this endpoint.
    pub fn covers(&self, endpoint: &Endpoint) -> bool {
        self.0.iter().any(|host| host.covers(&endpoint.0))
    }

    /// As [`Grant::names`].
    pub fn names(&self, endpoint: &Endpoint, resolved: IpAddr) -> bool {
        self.0.iter().any(|host| host.names(endpoint, resolved))
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(HostPattern::to_string).collect::<Vec<_>>().join(", "))
    }
}
