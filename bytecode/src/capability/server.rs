//! The scopes of `db` that name databases on a PostgreSQL server.
//!
//! Invariant: the host and the database are matched apart, so no wildcard of one reaches into the other.

use std::fmt;
use std::net::IpAddr;

use percent_encoding::percent_decode_str;

use super::host::{HostPattern, authority};
use super::pattern::Pattern;
use super::{CapabilityError, Endpoint};

/// The port of a URL that writes none.
pub const POSTGRES_PORT: u16 = 5432;

/// Whether a text starts with `postgres://` or `postgresql://`, in any letter case.
pub fn is_postgres_url(text: &str) -> bool {
    let Some((scheme, _)) = text.split_once("://") else { return false };
    ["postgres", "postgresql"].iter().any(|known| known.eq_ignore_ascii_case(scheme))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ServerPattern {
    pub(super) hosts: HostPattern,
    /// Letter case counts, as it does to the server.
    databases: Pattern,
}

impl ServerPattern {
    /// Reads a grant's URL. Its user, password and query are dropped.
    pub(super) fn parse(url: &str) -> Result<Self, CapabilityError> {
        let (_, rest) = url.split_once("://").unwrap_or_default();
        let server = authority(rest);
        let server = server.strip_suffix(":*").unwrap_or(server);
        let located = rest.split(['?', '#']).next().unwrap_or_default();
        let databases = match located.split_once('/') {
            Some((_, path)) => percent_decode_str(path.trim_end_matches('/')).decode_utf8_lossy(),
            // In a glob over the whole URL, a final star takes the database too.
            None if located.ends_with('*') => "*".into(),
            None => "".into(),
        };
        // A `/` in the password has ended the authority early, and the rest must not be shown.
        if databases.contains('@') {
            return Err(CapabilityError::Port);
        }
        Ok(Self { hosts: HostPattern::parse(server)?, databases: Pattern::parse(databases.into()) })
    }

    /// One database, in whose host and name a wildcard is a plain character.
    pub(super) fn exact(endpoint: &Endpoint, database: &str) -> Self {
        Self { hosts: endpoint.0.clone(), databases: Pattern::Literal(database.to_owned()) }
    }

    /// The one database that is spelt as this pattern is.
    pub(super) fn literal(self) -> Self {
        Self::exact(&self.hosts.literal(), self.databases.as_str())
    }

    /// The same on the port that a connection would use.
    pub(super) fn with_default_port(self) -> Self {
        Self { hosts: self.hosts.or_port(POSTGRES_PORT), ..self }
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        self.hosts.covers(&other.hosts) && self.databases.covers(&other.databases)
    }

    /// Whether it picks out a database's host, or the address that this resolved to, with no wildcard.
    pub(super) fn names(&self, wanted: &Self, resolved: IpAddr) -> bool {
        self.hosts.names(&Endpoint(wanted.hosts.clone()), resolved)
            && self.databases.covers(&wanted.databases)
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.hosts.has_wildcard() || matches!(self.databases, Pattern::Glob(_))
    }
}

impl fmt::Display for ServerPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "postgres://{}", self.hosts.in_url())?;
        match self.databases.as_str() {
            "" => Ok(()),
            databases => write!(f, "/{databases}"),
        }
    }
}
