//! Name globs: `*` is any run of characters, `?` is one, and all else is itself.
//!
//! Invariant: matching never recurses and returns only to the latest star, so a given pattern costs
//! time linear in the text.

/// Whether a name glob matches the whole of a name.
pub fn glob_matches(glob: &str, name: &str) -> bool {
    matches_sequence(glob.chars(), name.chars(), |&c| c == '*', |&c, &n| c == '?' || c == n)
}

/// A name, or a set of names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    /// One name, in which `*` and `?` are plain characters.
    Literal(String),
    Glob(String),
}

impl Pattern {
    pub(super) fn parse(text: String) -> Self {
        if text.contains(is_wildcard) { Self::Glob(text) } else { Self::Literal(text) }
    }

    pub(super) fn as_str(&self) -> &str {
        let (Self::Literal(text) | Self::Glob(text)) = self;
        text
    }

    /// Whether it is `*`.
    pub(super) fn is_any(&self) -> bool {
        matches!(self, Self::Glob(glob) if glob == "*")
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == name,
            Self::Glob(glob) => glob_matches(glob, name),
        }
    }

    /// Whether it matches every name that `other` does.
    pub(super) fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Literal(name)) => self.matches(name),
            (Self::Literal(_), Self::Glob(_)) => false,
            (Self::Glob(wide), Self::Glob(narrow)) => {
                let covers_one = |&w: &char, &n: &char| w == n || (w == '?' && n != '*');
                matches_sequence(wide.chars(), narrow.chars(), |&w| w == '*', covers_one)
            }
        }
    }
}

pub(super) fn is_wildcard(character: char) -> bool {
    matches!(character, '*' | '?')
}

/// Matches items against a pattern in which a star takes any run of them, and each other element
/// takes one. It serves the characters of a name and the segments of a path alike.
pub(super) fn matches_sequence<P, T>(
    mut pattern: impl Iterator<Item = P> + Clone,
    mut items: impl Iterator<Item = T> + Clone,
    is_star: impl Fn(&P) -> bool,
    takes: impl Fn(&P, &T) -> bool,
) -> bool {
    let mut after_star = None;
    loop {
        let element = pattern.next();
        if element.as_ref().is_some_and(&is_star) {
            after_star = Some((pattern.clone(), items.clone()));
            continue;
        }
        match (element, items.next()) {
            (None, None) => return true,
            (Some(element), Some(item)) if takes(&element, &item) => {}
            (Some(_), None) => return false,
            _ => {
                // The latest star takes one item more, and the rest is tried again.
                let Some((rest, untaken)) = &mut after_star else { return false };
                untaken.next();
                pattern = rest.clone();
                items = untaken.clone();
            }
        }
    }
}
