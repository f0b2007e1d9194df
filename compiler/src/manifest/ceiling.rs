//! A ceiling as a manifest holds it, and how it differs from an earlier one.
//!
//! Invariant: covering is judged by the algebra that the gate uses, never by comparing text.

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Anchors, Capability, Grant, Requirement, ScopeExpression};

/// One `require` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Permission {
    /// What it asks for.
    pub cap: Capability,
    /// Its scope, if it has one that is written out.
    // The key must be there: a baseline that lost it would otherwise read as allowing everything.
    #[serde(deserialize_with = "Option::deserialize")]
    pub scope: Option<String>,
    /// Whether its scope, or one of its hosts, is worked out at load.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub computed: bool,
    /// The hosts that a secret is tied to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
}

impl Permission {
    pub(crate) fn of(requirement: &Requirement) -> Self {
        let cap = requirement.capability;
        if !requirement.is_literal() {
            return Self { cap, scope: None, computed: true, hosts: Vec::new() };
        }
        let scope = requirement.scope.as_ref().map(|scope| recorded(cap, scope));
        let hosts = requirement.hosts.iter().map(|host| recorded(Capability::Net, host)).collect();
        Self { cap, scope, computed: false, hosts }
    }

    /// What it grants, taking a computed scope as no scope. Only an edited manifest gives `None`.
    pub fn grant(&self, anchors: &Anchors) -> Option<Grant> {
        let grant = Grant::new(self.cap, self.scope.as_deref(), anchors).ok()?;
        self.hosts.iter().try_fold(grant, |grant, host| grant.bound_to(host)).ok()
    }

    /// Whether it is a `net` grant of more than one host: all, a wildcard or a range of addresses.
    #[doc(hidden)]
    pub fn has_many_hosts(&self) -> bool {
        self.cap == Capability::Net
            && self.scope.as_ref().is_none_or(|scope| scope.contains(['*', '?', '/']))
    }

    fn is_within(&self, ceiling: &[Grant], anchors: &Anchors) -> bool {
        self.grant(anchors).is_some_and(|wanted| wanted.is_within(ceiling))
    }
}

/// A URL takes its canonical form, which holds no password. A path stays as written, since only
/// the machine that runs it knows what `~/..` is.
fn recorded(capability: Capability, scope: &ScopeExpression) -> String {
    let written = scope.as_literal().unwrap_or_default();
    let is_url = capability == Capability::Net
        || (Capability::Db.includes(capability) && written.contains("://"));
    let grant = Grant::new(capability, Some(written), &Anchors::default()).ok().filter(|_| is_url);
    grant.as_ref().and_then(Grant::scope).unwrap_or(written).to_owned()
}

/// How one ceiling differs from another. Lines that were only reordered or respelt are in neither list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CeilingChange<'a> {
    /// The new lines that allow something which the old ceiling did not.
    pub widened: Vec<&'a Permission>,
    /// The old lines that allowed something which the new ceiling does not.
    pub narrowed: Vec<&'a Permission>,
}

impl<'a> CeilingChange<'a> {
    /// Compares two ceilings of a program whose paths start from `anchors`.
    pub fn between(old: &'a [Permission], new: &'a [Permission], anchors: &Anchors) -> Self {
        let beyond = |lines: &'a [Permission], ceiling: &[Permission]| {
            let grants: Vec<_> = ceiling.iter().filter_map(|line| line.grant(anchors)).collect();
            lines.iter().filter(|line| !line.is_within(&grants, anchors)).collect()
        };
        Self { widened: beyond(new, old), narrowed: beyond(old, new) }
    }
}

#[cfg(test)]
mod tests {
    use synsema_bytecode::capability::Anchors;

    use super::{CeilingChange, Permission};

    /// Reads lines such as `net=a.example` and `secret=KEY@a.example`.
    fn ceiling(list: &str) -> Vec<Permission> {
        let line = |item: &str| {
            let mut parts = item.split(['=', '@']).map(String::from);
            let cap = parts.next().unwrap().parse().unwrap();
            Permission { cap, scope: parts.next(), computed: false, hosts: parts.collect() }
        };
        list.split_whitespace().map(line).collect()
    }

    #[test]
    fn a_change_is_judged_by_what_the_lines_cover() {
        let anchors = Anchors::new("/shop/tools", Some("/home/ana"));
        for (old, new, widened, narrowed) in [
            ("time net=a.example", "net=A.example time", "", ""),
            ("net=a.example", "net=*.example", "net=*.example", ""),
            ("net", "net=a.example", "", "net"),
            ("net=*", "net=203.0.114.1", "", "net=*"),
            ("net=*", "net=10.0.0.1", "net=10.0.0.1", "net=*"),
            ("net=*", "net=10.0.0.0/8", "net=10.0.0.0/8", "net=*"),
            ("net", "net=LocalHost:80", "net=LocalHost:80", "net"),
            ("net=* net=10.0.0.0/8", "net=* net=10.0.0.1", "", "net=10.0.0.0/8"),
            ("net=a.example", "net=b.example", "net=b.example", "net=a.example"),
            ("file.read=d/*", "file=d/*", "file=d/*", ""),
            ("file.read=d/* file.write=d/*", "file=./d/*", "", ""),
            ("file=d/*", "file=~/../d/*", "file=~/../d/*", "file=d/*"),
            ("secret=K@a.example", "secret=K", "secret=K", ""),
            (
                "secret=K@a.example@b.example",
                "secret=K@a.example",
                "",
                "secret=K@a.example@b.example",
            ),
        ] {
            let before = ceiling(old);
            let after = ceiling(new);
            let change = CeilingChange::between(&before, &after, &anchors);
            assert_eq!(change.widened, Vec::from_iter(&ceiling(widened)), "{old} to {new}");
            assert_eq!(change.narrowed, Vec::from_iter(&ceiling(narrowed)), "{old} to {new}");
        }
    }
}
