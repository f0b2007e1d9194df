//! The one declaration of each kind of diagnostic.

/// Declares a rule. Its comment is the explanation that users read, and its name says what is wrong.
///
/// The comment holds a `synsema,wrong` block on which the rule fires, and a `synsema,right` block on
/// which it does not. A block is the file `main.syn`, or `NAME.syn` if it opens with `-- NAME.syn`.
/// A plain `synsema` block that opens so is a further file for both. They are checked with
/// `--lampson`. A `toml` block is the policy. Leave out `program:` if it judges only tools. Write `note` in place of both
/// severities for a note. List the rule in `check/rules.rs`.
macro_rules! rule {
    (
        $(#[doc = $explanation:literal])+
        $id:ident = $name:literal, program: $program:ident, tool: $tool:ident
    ) => {
        rule!(@ $($explanation)+, $id, $name, $program, $tool, false, false);
    };
    ($(#[doc = $explanation:literal])+ $id:ident = $name:literal, tool: $tool:ident) => {
        rule!(@ $($explanation)+, $id, $name, $tool, $tool, true, false);
    };
    ($(#[doc = $explanation:literal])+ $id:ident = $name:literal, note) => {
        rule!(@ $($explanation)+, $id, $name, Warning, Warning, false, true);
    };
    (
        @ $($explanation:literal)+, $id:ident, $name:literal, $program:ident, $tool:ident,
        $only:literal, $is_note:literal
    ) => {
        $(#[doc = $explanation])+
        pub(crate) static $id: $crate::Rule = $crate::Rule {
            name: $name,
            in_program: $crate::Severity::$program,
            in_tool: $crate::Severity::$tool,
            for_tools_only: $only,
            is_note: $is_note,
            comment: concat!($($explanation, "\n"),+),
        };
    };
}

/// A kind of diagnostic.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rule {
    /// What users call it, such as `hidden-require`.
    pub name: &'static str,
    /// Its severity in a program or a module.
    pub in_program: Severity,
    /// Its severity in a tool.
    pub in_tool: Severity,
    /// Whether it judges only tools and their modules.
    pub for_tools_only: bool,
    /// Whether its findings are notes, which matter less than warnings. They are reported only
    /// under [`CheckOptions::notes`](crate::CheckOptions::notes), with [`Severity::Warning`].
    pub is_note: bool,
    pub(crate) comment: &'static str,
}

impl Rule {
    /// What it fires on, in one line of Markdown.
    pub fn summary(&self) -> String {
        self.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Why the rule exists, with its examples, as Markdown.
    pub fn explanation(&self) -> String {
        let lines = self.lines().map(|line| match line {
            "```synsema,wrong" => "Wrong:\n\n```synsema",
            "```synsema,right" => "Right:\n\n```synsema",
            "```toml,wrong" => "Wrong:\n\n```toml",
            "```toml,right" => "Right:\n\n```toml",
            other => other,
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    /// What users call a finding of this rule that has this severity: `note`, `warning` or `error`.
    #[doc(hidden)]
    pub fn level(&self, severity: Severity) -> &'static str {
        if self.is_note { "note" } else { severity.name() }
    }

    fn lines(&self) -> impl Iterator<Item = &'static str> {
        self.comment.lines().map(|line| line.strip_prefix(' ').unwrap_or(line))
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

impl Severity {
    /// `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
