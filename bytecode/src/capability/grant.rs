//! A right to a set of uses.
//!
//! Invariant: when in doubt, a grant does not cover. A wrong "no" drops a `require` line that was
//! harmless; a wrong "yes" would let a program past its ceiling.

use std::fmt;
use std::net::IpAddr;

use super::host::HostPattern;
use super::scope::{MAX_SCOPE_BYTES, Reach, Scope, spell};
use super::{Anchors, Capability, CapabilityError, Endpoint, Footprint, NormalPath, Use};

/// A capability, its scope, and for a secret the hosts that it is tied to. It displays as the audit
/// stream spells it: `file_read("data/*")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub(super) capability: Capability,
    pub(super) scope: Option<Scope>,
    pub(super) binding: Vec<HostPattern>,
}

impl Grant {
    /// Reads a scope by the rules of its capability.
    pub fn new(
        capability: Capability,
        scope: Option<&str>,
        anchors: &Anchors,
    ) -> Result<Self, CapabilityError> {
        if capability == Capability::Secret && scope.is_some_and(|name| name.contains(['@', '|'])) {
            return Err(CapabilityError::SecretName);
        }
        let scope = scope.map(|scope| Scope::parse(capability, scope, anchors)).transpose()?;
        Ok(Self { capability, scope, binding: Vec::new() })
    }

    /// The grant of every use of a capability.
    pub const fn unscoped(capability: Capability) -> Self {
        Self { capability, scope: None, binding: Vec::new() }
    }

    /// Ties a secret to one more host.
    pub fn bound_to(mut self, host: &str) -> Result<Self, CapabilityError> {
        if self.capability != Capability::Secret || self.scope.is_none() {
            return Err(CapabilityError::NotBindable);
        }
        if host.len() > MAX_SCOPE_BYTES {
            return Err(CapabilityError::TooLong);
        }
        self.binding.push(HostPattern::parse_binding(host)?);
        Ok(self)
    }

    /// What kind of thing it allows.
    pub fn capability(&self) -> Capability {
        self.capability
    }

    /// The same scope for each of its capability's [halves](Capability::halves).
    pub fn halves(&self) -> Vec<Self> {
        let halves = self.capability.halves().into_iter();
        halves.map(|capability| Self { capability, ..self.clone() }).collect()
    }

    /// Its scope, in canonical form.
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_ref().map(|scope| &*scope.text)
    }

    /// The absolute path at or below which lies every path that it covers, if it covers any.
    pub fn fixed_path(&self) -> Option<NormalPath> {
        use Capability::{Db, DbRead, File, FileRead, FileWrite};
        match (self.capability, self.reach()) {
            (_, Some(Reach::Paths(paths))) => paths.fixed_path(),
            (Db | DbRead | File | FileRead | FileWrite, None | Some(Reach::AnyDatabase)) => {
                Some(NormalPath::real("/"))
            }
            _ => None,
        }
    }

    /// The files that it may touch, if it covers any. `resolve` is as for [`Self::covers_destination`].
    #[doc(hidden)]
    pub fn footprint(
        &self,
        resolve: impl FnOnce(&NormalPath) -> Option<NormalPath>,
    ) -> Option<Footprint> {
        self.fixed_path()?;
        let resolved = match self.reach() {
            Some(Reach::Paths(paths)) => paths.resolved(resolve),
            _ => None,
        };
        // With no scope, or one that cannot be placed, it may touch anything.
        Some(resolved.map(|paths| paths.footprint()).unwrap_or_default())
    }

    /// Whether it lets this use go ahead.
    pub fn covers(&self, wanted: &Use) -> bool {
        self.reaches(wanted.capability, wanted.scope.as_ref())
    }

    /// Whether it covers every use that `other` does, and sends a secret wherever `other` may.
    pub fn covers_grant(&self, other: &Self) -> bool {
        let is_within = |host| self.binding.iter().any(|own| own.covers(host));
        self.reaches(other.capability, other.scope.as_ref())
            && (self.binding.is_empty()
                || (!other.binding.is_empty() && other.binding.iter().all(is_within)))
    }

    /// Whether these grants together let through all that it does. `file` may be held as its two
    /// halves, and a private address only by a grant that names it too.
    pub fn is_within(&self, grants: &[Self]) -> bool {
        let needs_naming = self.hosts().is_some_and(HostPattern::spells_private);
        let holds = |grant: &Self, half| {
            grant.covers_grant(half)
                && (!needs_naming || grant.hosts().is_some_and(|hosts| !hosts.has_wildcard()))
        };
        self.halves().iter().all(|half| grants.iter().any(|grant| holds(grant, half)))
    }

    fn reaches(&self, capability: Capability, scope: Option<&Scope>) -> bool {
        self.capability.includes(capability)
            && self.scope.as_ref().is_none_or(|own| scope.is_some_and(|other| own.covers(other)))
    }

    /// Whether it covers the place where a path really leads. A link in the scope's own fixed
    /// prefix was put there by whoever wrote the scope, so `resolve` is asked where that absolute
    /// prefix leads.
    pub fn covers_destination(
        &self,
        destination: &Use,
        resolve: impl FnOnce(&NormalPath) -> Option<NormalPath>,
    ) -> bool {
        self.covers(destination)
            || match (self.reach(), destination.scope.as_ref().map(|scope| &scope.reach)) {
                (Some(Reach::Paths(own)), Some(Reach::Paths(real))) => {
                    self.capability.includes(destination.capability)
                        && own.resolved(resolve).is_some_and(|own| own.covers(real))
                }
                _ => false,
            }
    }

    /// Whether it names a private address that an endpoint resolved to: by the exact host, by that
    /// address, or by a range that holds the address which the URL wrote.
    pub fn names(&self, endpoint: &Endpoint, resolved: IpAddr) -> bool {
        matches!(self.reach(), Some(Reach::Hosts(hosts)) if hosts.names(endpoint, resolved))
    }

    /// As [`Self::names`], for the use of a database whose server has a private address.
    #[doc(hidden)]
    pub fn names_server(&self, wanted: &Use, resolved: IpAddr) -> bool {
        match (self.reach(), wanted.scope.as_ref().map(|scope| &scope.reach)) {
            (Some(Reach::Servers(own)), Some(Reach::Servers(server))) => {
                self.capability.includes(wanted.capability) && own.names(server, resolved)
            }
            _ => false,
        }
    }

    /// Whether it covers any database on a PostgreSQL server.
    #[doc(hidden)]
    pub fn covers_servers(&self) -> bool {
        Capability::Db.includes(self.capability)
            && matches!(self.reach(), None | Some(Reach::AnyDatabase | Reach::Servers(_)))
    }

    /// Whether it covers any SQLite database, in a file or in memory.
    #[doc(hidden)]
    pub fn covers_sqlite(&self) -> bool {
        Capability::Db.includes(self.capability)
            && (self.fixed_path().is_some() || self.reach() == Some(&Reach::MemoryDatabase))
    }

    fn hosts(&self) -> Option<&HostPattern> {
        match self.reach()? {
            Reach::Hosts(hosts) => Some(hosts),
            Reach::Servers(servers) => Some(&servers.hosts),
            _ => None,
        }
    }

    pub(super) fn reach(&self) -> Option<&Reach> {
        self.scope.as_ref().map(|scope| &scope.reach)
    }

    /// The most specific of the grants that cover a use.
    pub fn narrowest<'a>(grants: &'a [Self], wanted: &Use) -> Option<&'a Self> {
        grants.iter().filter(|grant| grant.covers(wanted)).min_by_key(|grant| {
            let breadth = grant.scope.as_ref().map(Scope::breadth);
            (breadth.is_none(), breadth, grant.binding.is_empty())
        })
    }

    /// The grant of its one path and of all below it: `data/**` for `data`.
    #[doc(hidden)]
    pub fn with_all_below(&self, anchors: &Anchors) -> Option<Self> {
        let scope = format!("{}/**", self.scope()?.trim_end_matches('/'));
        Self::new(self.capability, Some(&scope), anchors).ok()
    }

    /// If its path ends in a name with `*`, the grant that matches that name at any depth:
    /// `data/**` for `data/*`, and `**/*.csv` for `*.csv`.
    #[doc(hidden)]
    pub fn at_any_depth(&self, anchors: &Anchors) -> Option<Self> {
        if !Capability::File.includes(self.capability) {
            return None;
        }
        let scope = self.scope()?;
        let (folder, name) = scope.split_at(scope.rfind('/').map_or(0, |slash| slash + 1));
        let deeper = match name {
            "*" => format!("{folder}**"),
            _ if name != "**" && name.contains('*') => format!("{folder}**/{name}"),
            _ => return None,
        };
        Self::new(self.capability, Some(&deeper), anchors).ok()
    }

    /// The line that declares it: `require file.read("data/*")`.
    pub fn require_line(&self) -> String {
        format!("require {}", fmt::from_fn(|f| self.spell(f, self.capability.name())))
    }

    fn spell(&self, f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
        spell(f, name, self.scope())?;
        for (position, host) in self.binding.iter().enumerate() {
            f.write_str(if position == 0 { " for " } else { ", " })?;
            spell(f, "net", Some(&host.to_string()))?;
        }
        Ok(())
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spell(f, self.capability.use_name())
    }
}
