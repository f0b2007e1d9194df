//! The one declaration of each kind of diagnostic.

/// Declares a rule. Its comment is the explanation that users read, and its name says what is wrong.
macro_rules! rule {
    (
        $(#[doc = $explanation:literal])+
        $id:ident = $name:literal, program: $program:ident, tool: $tool:ident
    ) => {
        $(#[doc = $explanation])+
        pub(crate) static $id: $crate::Rule = $crate::Rule {
            name: $name,
            in_program: $crate::Severity::$program,
            in_tool: $crate::Severity::$tool,
            comment: concat!($($explanation, "\n"),+),
        };
    };
}

/// A kind of diagnostic.
#[derive(Debug)]
pub struct Rule {
    /// What users call it, such as `hidden-require`.
    pub name: &'static str,
    pub(crate) in_program: Severity,
    pub(crate) in_tool: Severity,
    pub(crate) comment: &'static str,
}

impl Rule {
    /// Why the rule exists, as Markdown.
    pub fn explanation(&self) -> String {
        let lines = self.comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    /// Worth a look; the check still passes.
    Warning,
    /// The check fails.
    Error,
}
