//! Where private data is, and where it may go.
//!
//! Invariant: these rules go by place, and not by the kind of access. A file is one place whether it is
//! read, written or opened as a database, so no other builtin leads round a rule.

use super::scope::{Reach, Scope};
use super::{Capability, Grant, NormalPath};

/// A caller's `private` and `trusted`. They grant nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FlowRules {
    /// A use of one of these places reads private data.
    pub private: Vec<Grant>,
    /// Private data may go to these places too.
    pub trusted: Vec<Grant>,
}

impl FlowRules {
    /// Whether anything is private. If not, the rules have no effect.
    pub fn is_active(&self) -> bool {
        !self.private.is_empty()
    }

    /// The places that hold private data. A trusted file or database is one, as it may have been given some.
    pub fn sources(&self) -> impl Iterator<Item = &Grant> {
        let trusted = self.trusted.iter().filter(|grant| self.is_active() && grant.keeps_data());
        self.private.iter().chain(trusted)
    }

    /// Whether every place that a grant reaches counts as private when it is read.
    pub fn is_private(&self, place: &Grant) -> bool {
        self.sources().any(|source| source.covers_place(place))
    }

    /// Whether private data could leave by a grant. A command may pass it on to anywhere.
    pub fn is_way_out(&self, place: &Grant) -> bool {
        if !self.is_active() {
            return false;
        }
        let mut allowed = self.private.iter().chain(&self.trusted);
        place.capability == Capability::Exec || !allowed.any(|grant| grant.covers_place(place))
    }

    /// Adds the places where the paths really lead. `resolve` is as for [`Grant::covers_destination`].
    pub fn with_destinations(
        mut self,
        resolve: impl Fn(&NormalPath) -> Option<NormalPath>,
    ) -> Self {
        for grants in [&mut self.private, &mut self.trusted] {
            let destinations = grants.iter().filter_map(|grant| grant.destination(&resolve));
            grants.extend(Vec::from_iter(destinations));
        }
        self
    }
}

impl Grant {
    /// Whether it names every place that `other` does, whichever half of `file` or `db` each has.
    #[doc(hidden)]
    pub fn covers_place(&self, other: &Self) -> bool {
        let is_same_kind = whole(self.capability) == whole(other.capability);
        match (self.reach(), other.reach()) {
            (Some(Reach::Paths(own)), Some(Reach::Paths(others))) => own.covers(others),
            (None, Some(Reach::Paths(_))) if whole(self.capability) == Capability::File => true,
            _ if !is_same_kind => false,
            _ => match (&self.scope, &other.scope) {
                (None, _) => true,
                (Some(_), None) => false,
                (Some(own), Some(others)) => own.covers(others),
            },
        }
    }

    /// Whether it is a grant of files or databases.
    #[doc(hidden)]
    pub fn keeps_data(&self) -> bool {
        matches!(whole(self.capability), Capability::File | Capability::Db)
    }

    /// The same grant, spelt as before, of the place where its fixed prefix leads.
    fn destination(&self, resolve: impl FnOnce(&NormalPath) -> Option<NormalPath>) -> Option<Self> {
        let Scope { text, reach: Reach::Paths(paths) } = self.scope.as_ref()? else { return None };
        let scope = Scope { text: text.clone(), reach: Reach::Paths(paths.resolved(resolve)?) };
        Some(Self { scope: Some(scope), ..self.clone() })
    }
}

fn whole(capability: Capability) -> Capability {
    match capability {
        Capability::FileRead | Capability::FileWrite => Capability::File,
        Capability::DbRead => Capability::Db,
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capability::{Anchors, parse_cap_item};

    fn grant(item: &str) -> Grant {
        parse_cap_item(item, &Anchors::new("/shop", None)).unwrap()
    }

    fn rules(private: &[&str], trusted: &[&str]) -> FlowRules {
        let grants = |items: &[&str]| items.iter().copied().map(grant).collect();
        FlowRules { private: grants(private), trusted: grants(trusted) }
    }

    #[test]
    fn a_place_is_private_by_every_kind_of_access() {
        for (private, same, other) in [
            ("file.read=data/**", "db=data/shop.db", "db=other/shop.db"),
            ("file.write=data/a", "file.read=data/a", "file.read=data/b"),
            ("db.read=data/shop.db", "file.read=data/shop.db", "file.read=data/a"),
            ("file.read", "db=shop.db", "db=postgres://db.example/shop"),
            ("db.read", "db=postgres://db.example/shop", "file.read=data/a"),
            ("net=crm.example", "net=crm.example:443", "db=postgres://crm.example/shop"),
        ] {
            let rules = rules(&[private], &[]);
            assert!(rules.is_private(&grant(same)) && !rules.is_way_out(&grant(same)), "{same}");
            assert!(!rules.is_private(&grant(other)) && rules.is_way_out(&grant(other)), "{other}");
        }
    }

    #[test]
    fn a_trusted_file_is_private_and_a_trusted_host_is_not() {
        let rules = rules(&["secret=KEY"], &["file.write=notes", "net=post.example", "exec=cat"]);
        assert!(rules.is_private(&grant("file.read=notes")));
        assert!(!rules.is_private(&grant("net=post.example")));
        assert!(!rules.is_way_out(&grant("net=post.example")));
        assert!(rules.is_way_out(&grant("exec=cat")));
    }

    #[test]
    fn trusted_alone_has_no_effect() {
        let rules = rules(&[], &["file=notes"]);
        assert!(!rules.is_private(&grant("file.read=notes")) && !rules.is_way_out(&grant("net")));
    }
}
