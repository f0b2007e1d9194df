//! The list of rules, which `explain`, `--allow` and the reference page read.

use crate::{Rule, grants, project};

/// In the order of the reference page.
static RULES: &[&Rule] = &[
    &project::SYNTAX,
    &project::MODULE,
    &grants::UNKNOWN_CAPABILITY,
    &super::hidden_require::HIDDEN_REQUIRE,
    &super::deprecated::DEPRECATED,
];

impl Rule {
    /// Every rule.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        RULES.iter().copied()
    }

    /// The rule that users call by this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.name == name)
    }
}
