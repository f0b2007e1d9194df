//! What stands between the brackets of a grant or a use.

use std::fmt::{self, Write};

use super::host::{HostPattern, authority};
use super::path::{Anchors, NormalPath};
use super::path_pattern::PathPattern;
use super::pattern::{Pattern, is_wildcard};
use super::server::{ServerPattern, is_postgres_url};
use super::{Capability, CapabilityError};
use crate::escape::visible;

/// The longest scope that a grant may have. It bounds the cost of matching.
pub(super) const MAX_SCOPE_BYTES: usize = 16 * 1024;

const DATABASE_SCHEMES: [&str; 7] =
    ["postgres", "postgresql", "mysql", "mongodb", "mongodb+srv", "redis", "rediss"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Scope {
    /// The canonical spelling, which holds no credentials.
    pub(super) text: String,
    pub(super) reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    Nothing,
    Names(Pattern),
    Hosts(HostPattern),
    Paths(PathPattern),
    Servers(ServerPattern),
    MemoryDatabase,
    AnyDatabase,
}

impl Scope {
    /// Reads a grant's scope by the rules of its capability.
    pub(super) fn parse(
        capability: Capability,
        text: &str,
        anchors: &Anchors,
    ) -> Result<Self, CapabilityError> {
        let spelled_as_written = |reach| Self { text: text.to_owned(), reach };
        let paths = || Self {
            text: NormalPath::new(text, anchors).to_string(),
            reach: Reach::Paths(PathPattern::parse(text, anchors)),
        };
        Ok(match capability {
            _ if text.len() > MAX_SCOPE_BYTES => return Err(CapabilityError::TooLong),
            _ if text.is_empty() => spelled_as_written(Reach::Nothing),
            Capability::Net => Self::hosts(HostPattern::parse(text)?),
            Capability::File | Capability::FileRead | Capability::FileWrite => paths(),
            Capability::Db | Capability::DbRead => match text {
                "*" => spelled_as_written(Reach::AnyDatabase),
                url if is_postgres_url(url) => Self::servers(ServerPattern::parse(url)?),
                _ => Self::database(text, Pattern::parse).unwrap_or_else(paths),
            },
            _ => Self::names(Pattern::parse(text.to_owned())),
        })
    }

    pub(super) fn names(names: Pattern) -> Self {
        Self { text: names.as_str().to_owned(), reach: Reach::Names(names) }
    }

    pub(super) fn hosts(hosts: HostPattern) -> Self {
        Self { text: hosts.to_string(), reach: Reach::Hosts(hosts) }
    }

    fn servers(servers: ServerPattern) -> Self {
        Self { text: servers.to_string(), reach: Reach::Servers(servers) }
    }

    /// One database on a PostgreSQL server. The text has a port only if the URL wrote one.
    pub(super) fn one_server(server: ServerPattern) -> Self {
        Self { text: server.to_string(), reach: Reach::Servers(server.with_default_port()) }
    }

    /// `:memory:`, or a server that cannot be connected to, as `scheme://host/database`.
    pub(super) fn database(text: &str, pattern: fn(String) -> Pattern) -> Option<Self> {
        if text == ":memory:" {
            return Some(Self { text: text.to_owned(), reach: Reach::MemoryDatabase });
        }
        let (scheme, rest) = text.split_once("://")?;
        let is_known = DATABASE_SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(scheme));
        // Read as a path, a URL of another scheme would carry its password into manifests and logs.
        let may_hold_password = !scheme.contains('/') && rest.contains(['@', '?']);
        if !is_known && !may_hold_password {
            return None;
        }
        let server = authority(rest);
        let host = server.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
        let host = host.map_or(server, |(host, _)| host);
        let located = rest.split(['?', '#']).next()?;
        let database = located.find('/').and_then(|slash| located.get(slash..)).unwrap_or_default();
        let reduced = format!("{scheme}://{host}{}", database.trim_end_matches('/'));
        Some(Self::names(pattern(reduced.to_lowercase())))
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        match (&self.reach, &other.reach) {
            (_, Reach::Nothing) | (Reach::AnyDatabase, _) => true,
            (Reach::MemoryDatabase, Reach::MemoryDatabase) => true,
            (Reach::Names(wide), Reach::Names(narrow)) => wide.covers(narrow),
            (Reach::Hosts(wide), Reach::Hosts(narrow)) => wide.covers(narrow),
            (Reach::Servers(wide), Reach::Servers(narrow)) => wide.covers(narrow),
            (Reach::Paths(wide), Reach::Paths(narrow)) => wide.covers(narrow),
            _ => false,
        }
    }

    /// A key that sorts narrow scopes before broad ones.
    pub(super) fn breadth(&self) -> impl Ord + use<> {
        let (has_wildcard, is_range) = match &self.reach {
            Reach::Nothing | Reach::MemoryDatabase => (false, false),
            Reach::AnyDatabase => (true, false),
            Reach::Names(names) => (matches!(names, Pattern::Glob(_)), false),
            Reach::Hosts(hosts) => (hosts.has_wildcard(), hosts.is_range()),
            Reach::Servers(servers) => (servers.has_wildcard(), false),
            Reach::Paths(paths) => (paths.has_wildcard(), false),
        };
        let literal_characters = self.text.chars().filter(|&each| !is_wildcard(each)).count();
        (has_wildcard, is_range, std::cmp::Reverse(literal_characters))
    }
}

/// Writes `name`, or `name("scope")` with the scope escaped so that it cannot end its own quotes.
pub(crate) fn spell(out: &mut impl Write, name: &str, scope: Option<&str>) -> fmt::Result {
    out.write_str(name)?;
    let Some(scope) = scope else { return Ok(()) };
    write!(out, "(\"{}\")", visible(&scope.replace('\\', r"\\").replace('"', "\\\"")))
}
