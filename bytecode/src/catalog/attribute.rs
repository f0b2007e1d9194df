//! What the compiler must know about a builtin, beyond its parameters and effects.

use super::{Builtin, elsewhere};

/// A fact about a builtin. A declaration lists its facts in `#[attributes(…)]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attribute {
    /// A program may not give the name another meaning.
    Protected,
    /// The builtin may call a task that it is given, with values from its other arguments.
    CallsBack,
    /// No statement after a call of the builtin runs.
    NeverReturns,
    /// The builtin also uses what lies below the path that it is given.
    WalksFolder,
    /// The builtin also uses the folders above the path that it is given.
    CreatesParents,
    /// The builtin is deprecated, and its replacement gives the same result.
    OnlyRenamed,
}

impl Builtin {
    /// Whether the builtin is declared with this attribute.
    pub fn has(self, attribute: Attribute) -> bool {
        self.entry().attributes.contains(&attribute)
    }
}

/// Whether a program may not give this name to a task, so that a call of it always means the
/// builtin. That holds for a few builtins that do not run here, too.
pub fn is_protected(name: &str) -> bool {
    match Builtin::named(name) {
        Some(builtin) => builtin.has(Attribute::Protected),
        None => elsewhere::is_protected(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_printing_and_the_privacy_labels_are_protected() {
        let running = Builtin::all().map(|builtin| builtin.entry().name);
        let names = running.chain(elsewhere::all().map(|builtin| builtin.name)).chain(["total"]);
        let protected: Vec<_> = names.filter(|name| is_protected(name)).collect();
        assert_eq!(
            protected,
            ["print", "eprint", "private", "declassify", "label_of", "is_private"]
        );
    }

    #[test]
    fn sql_text_names_a_parameter() {
        for entry in Builtin::all().map(Builtin::entry) {
            if let Some(name) = entry.sql_text {
                assert!(entry.parameters().any(|it| it.name == name), "{}", entry.name);
            }
        }
    }
}
