//! What is known about a builtin without running it.

use super::Attribute;
use crate::capability::Capability;

/// The one declaration of a builtin.
#[derive(Debug)]
pub struct Entry {
    /// What a program calls it.
    pub name: &'static str,
    /// Its parameters, as people read them.
    pub signature: &'static str,
    /// How many arguments it takes by position.
    pub arity: Arity,
    /// The capabilities that a call may use.
    pub effects: &'static [Effect],
    /// The parameter that holds SQL text, if one does.
    pub sql_text: Option<&'static str>,
    /// The new name, if this one is deprecated.
    pub replaced_by: Option<&'static str>,
    pub(super) attributes: &'static [Attribute],
    pub(super) comment: &'static str,
}

impl Entry {
    /// The help, as Markdown.
    pub fn help(&self) -> String {
        let lines = self.comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The parameters, those that go by position first.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        self.signature.split(", ").filter(|text| !text.is_empty()).map(Parameter::parse)
    }
}

/// A capability that a builtin uses.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// Which one.
    pub capability: Capability,
    /// The parameter that decides the scope, if one does.
    pub scope: Option<&'static str>,
}

/// One parameter of a signature.
///
/// | Written | Given |
/// |---|---|
/// | `x` | by position; required |
/// | `x?` | by position; optional |
/// | `x...` | by position, any number of times |
/// | `x = 1` | by name only; optional |
/// | `x? = 1` | by position or by name; optional |
/// | `x=` | by position or by name; required |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Whether a call must give it.
    pub required: bool,
    /// Whether it can be given by position.
    pub by_position: bool,
    /// Whether it can be given as `name = value`.
    pub by_name: bool,
}

impl Parameter {
    fn parse(text: &'static str) -> Self {
        let (head, default) = text.split_once(" = ").map_or((text, None), |(h, d)| (h, Some(d)));
        Self {
            name: head.trim_end_matches(['?', '.', '=']),
            required: default.is_none() && !head.ends_with(['?', '.']),
            by_position: default.is_none() || head.ends_with('?'),
            by_name: default.is_some() || head.ends_with('='),
        }
    }
}

/// The range of positional arguments that a signature takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    /// The fewest.
    pub least: u16,
    /// The most; `u16::MAX` if there is no bound.
    pub most: u16,
}

impl Arity {
    /// Whether a call may give this many arguments by position.
    #[inline]
    pub fn allows(self, count: usize) -> bool {
        count >= usize::from(self.least) && (count <= usize::from(self.most) || self.is_open())
    }

    /// Whether there is no upper bound.
    pub fn is_open(self) -> bool {
        self.most == u16::MAX
    }

    /// Reads the notation of [`Parameter`] while compiling, so that a call parses no text.
    pub(super) const fn of(signature: &str) -> Self {
        let mut arity = Self { least: 0, most: 0 };
        let mut rest = signature.as_bytes();
        while !rest.is_empty() {
            while let [b'a'..=b'z' | b'0'..=b'9' | b'_', tail @ ..] = rest {
                rest = tail;
            }
            match rest {
                [b' ', ..] => {}
                [b'.', ..] => arity.most = u16::MAX,
                [b'?', ..] => arity.most += 1,
                _ => arity = Self { least: arity.least + 1, most: arity.most + 1 },
            }
            while let [first, tail @ ..] = rest {
                rest = tail;
                if let (b',', [b' ', next @ ..]) = (*first, tail) {
                    rest = next;
                    break;
                }
            }
        }
        arity
    }
}
