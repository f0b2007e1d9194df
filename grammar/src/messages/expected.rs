//! Sums up the dozens of terminals that could come next in the few words that a person needs.

use crate::tokens::words;

/// The terminals that the grammar would have taken, as it spells them.
#[derive(Clone, Copy)]
pub(super) struct Expected<'a>(pub(super) &'a [String]);

/// What can follow any operand, and so says nothing about this place.
const AFTER_ANY_OPERAND: &[&str] = &[
    "+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", "<=", ">", ">=", "in", "not", "and",
    "or", "|>", "(", "[", ".", "of", "=",
];

impl<'a> Expected<'a> {
    fn terminals(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|terminal| terminal.trim_matches('"'))
    }

    pub(super) fn has(self, terminal: &str) -> bool {
        self.terminals().any(|found| found == terminal)
    }

    pub(super) fn has_expression(self) -> bool {
        self.has("true")
    }

    /// `previous` is the word before the place.
    pub(super) fn in_words(self, previous: &str) -> Option<String> {
        let summary = match () {
            () if self.has("let") && self.has_expression() => "a statement",
            () if self.has("LIST_PATTERN") => "a pattern",
            () if self.has_expression() => "an expression",
            () if self.has("mount") => "a clause of `serve`, such as `route`",
            () => return self.list(previous),
        };
        Some(summary.to_owned())
    }

    fn list(self, previous: &str) -> Option<String> {
        let after_operand = self.has("|>") || self.has("**");
        let mut choices = Vec::new();
        for terminal in self.terminals() {
            match terminal {
                _ if after_operand && AFTER_ANY_OPERAND.contains(&terminal) => {}
                "END" | "BROKEN" | "DEDENT" => {}
                "FLAG" => choices.extend(
                    words::second_words(previous).iter().map(|(word, _)| format!("`{word}`")),
                ),
                "STATIC_OPTION" => choices.extend(["`cache`", "`fallback`"].map(String::from)),
                "DESCRIPTION" => {
                    choices.extend(["`about`", "`api`", "`version`"].map(String::from))
                }
                "NAME" => choices.push("a name".into()),
                "NUMBER" => choices.push("a number".into()),
                "TEXT" => choices.push("a quoted text".into()),
                "TEMPLATE" => choices.push("a template".into()),
                "HOLE_END" => choices.push("`}`".into()),
                "NEWLINE" => choices.push("the end of the line".into()),
                "INDENT" => choices.push("an indented block".into()),
                _ if terminal.starts_with(char::is_uppercase) => {}
                _ => choices.push(format!("`{terminal}`")),
            }
        }
        let last = choices.pop()?;
        Some(if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) })
    }
}
