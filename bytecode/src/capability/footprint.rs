//! Whether two grants may touch the same file.
//!
//! Invariant: when in doubt, they may. A wrong "yes" makes a call wait; a wrong "no" would lose an update.

use serde::{Deserialize, Serialize};

use super::pattern::{glob_matches, is_wildcard};

/// The paths that a grant covers and all that lies below them, from the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint(pub(super) Vec<Name>);

/// What one segment of a path may be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Name {
    Literal(String),
    Glob(String),
}

impl Footprint {
    /// That of one absolute path.
    pub fn of_path(path: &str) -> Self {
        Self(path.split('/').filter(|name| !name.is_empty()).map(Name::literal).collect())
    }

    /// Whether a path may be in both. A folder overlaps what is in it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(own, others)| own.overlaps(others))
    }
}

impl Name {
    /// Letter case is dropped on every system, since any of them can mount a disk that ignores it.
    pub(super) fn literal(name: &str) -> Self {
        Self::Literal(name.to_lowercase())
    }

    pub(super) fn glob(glob: &str) -> Self {
        Self::Glob(glob.to_lowercase())
    }

    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(own), Self::Literal(others)) => own == others,
            (Self::Literal(name), Self::Glob(glob)) | (Self::Glob(glob), Self::Literal(name)) => {
                glob_matches(glob, name)
            }
            (Self::Glob(own), Self::Glob(others)) => {
                agree(own.chars(), others.chars()) && agree(own.chars().rev(), others.chars().rev())
            }
        }
    }
}

/// Whether two globs are the same up to the first wildcard of either.
fn agree(own: impl Iterator<Item = char>, others: impl Iterator<Item = char>) -> bool {
    let mut fixed =
        own.zip(others).take_while(|&(own, other)| !is_wildcard(own) && !is_wildcard(other));
    fixed.all(|(own, other)| own == other)
}

#[cfg(test)]
mod tests {
    use crate::capability::{Anchors, Capability, Grant};

    #[test]
    fn grants_overlap_where_one_path_can_be_in_both() {
        let anchors = Anchors::new("/shop", None);
        let footprint = |scope| {
            let grant = Grant::new(Capability::File, scope, &anchors).unwrap();
            grant.footprint(|path| Some(path.clone())).unwrap()
        };
        for (one, overlapping, apart) in [
            ("data/a.json", "data/*", "data/b.json"),
            ("data/*.json", "data/a*", "data/*.csv"),
            ("data/a/**", "data", "data/b/**"),
            ("data/**/a", "/shop/data/b/c", "other/**"),
            ("data/a*", "data/AB", "data/b*"),
        ] {
            let one = footprint(Some(one));
            assert!(one.overlaps(&footprint(Some(overlapping))), "{overlapping}");
            assert!(!one.overlaps(&footprint(Some(apart))), "{apart}");
            assert!(one.overlaps(&footprint(None)));
        }
    }
}
