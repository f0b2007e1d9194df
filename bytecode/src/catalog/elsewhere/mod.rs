//! Builtins that the language has and this runtime does not provide.
//!
//! Invariant: a name is either here or in the catalog, never in both. So a program that uses one is
//! told that it does not run, and never that it is unknown.

mod names;

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

/// The builtin of this name, if it is recognised and does not run.
///
/// Many of the names are ordinary words, so ask only about those that the program has not bound.
pub fn lookup(name: &str) -> Option<Unsupported> {
    // Only names that are about to be errors get here, so a sound program never builds the index.
    static BY_NAME: LazyLock<HashMap<&str, Unsupported>> =
        LazyLock::new(|| all().map(|builtin| (builtin.name, builtin)).collect());
    BY_NAME.get(name).copied()
}

/// Sound programs ask this too, so it does not build the index of [`lookup`].
pub(super) fn is_protected(name: &str) -> bool {
    names::PRIVACY_LABELS.split(' ').any(|protected| protected == name)
}

/// Every builtin that is recognised and does not run.
pub fn all() -> impl Iterator<Item = Unsupported> {
    names::AREAS
        .iter()
        .flat_map(|&(area, names)| names.split(' ').map(move |name| Unsupported { name, area }))
}

/// A builtin that does not run. It displays as the message that says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsupported {
    /// What a program calls it.
    pub name: &'static str,
    /// What it belongs to, such as `WebSockets`.
    pub area: &'static str,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, area } = self;
        write!(
            f,
            "`{name}` is not supported: it belongs to {area}, which this runtime does not run"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Builtin;

    #[test]
    fn a_recognised_name_says_its_area() {
        assert_eq!(
            lookup("ws_send").unwrap().to_string(),
            "`ws_send` is not supported: it belongs to WebSockets, which this runtime does not run"
        );
    }

    #[test]
    fn only_whole_names_are_recognised() {
        assert_eq!([lookup(""), lookup("ws_"), lookup("ws_send ws_recv")], [None; 3]);
    }

    #[test]
    fn each_name_is_declared_once() {
        for builtin in all() {
            assert_eq!(Builtin::named(builtin.name), None, "{} runs", builtin.name);
            assert_eq!(lookup(builtin.name), Some(builtin));
        }
    }
}
