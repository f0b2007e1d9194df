//! What the compiler has to say about a source.
//!
//! Invariant: a diagnostic is plain data that holds all a renderer needs. Its texts may quote the
//! source as it is, control characters included, so each renderer escapes them for its own medium.

#[macro_use]
mod rule;
mod fix;
mod repair;

use std::sync::Arc;

pub use fix::{Edit, Fix, Safety};
pub use repair::{Repair, repairs};
pub use rule::{Rule, Severity};
use synsema_grammar::Position;
use synsema_grammar::ast::Span;

use crate::SourceFile;

/// One finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub rule: &'static Rule,
    /// How much it matters in this file.
    pub severity: Severity,
    /// One lower-case line that says what is wrong.
    pub message: String,
    /// Where it is wrong.
    pub primary: Label,
    /// Other places that explain it, perhaps in other files.
    pub secondary: Vec<Label>,
    /// What to do about it.
    pub help: Option<String>,
    /// Ways to remove it, the best first.
    pub fixes: Vec<Fix>,
}

/// A remark on a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Label {
    /// What it points at.
    pub place: Place,
    /// A few words, or none if the message says it all.
    pub remark: Option<&'static str>,
}

/// A stretch of one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place {
    /// The file's name in messages.
    pub path: Arc<str>,
    /// The file's content.
    pub source: Arc<SourceFile>,
    /// The bytes of [`SourceFile::text`].
    pub span: Span,
}

impl Place {
    /// The line and column of its first character.
    pub fn start(&self) -> Position {
        self.source.lines().position(self.span.start)
    }

    /// The line and column just after its last character.
    pub fn end(&self) -> Position {
        self.source.lines().position(self.span.end)
    }
}

impl Diagnostic {
    pub(crate) fn new(rule: &'static Rule, place: Place, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.in_program,
            message: message.into(),
            primary: Label { place, remark: None },
            secondary: Vec::new(),
            help: None,
            fixes: Vec::new(),
        }
    }

    pub(crate) fn remark(mut self, remark: &'static str) -> Self {
        self.primary.remark = Some(remark);
        self
    }

    pub(crate) fn secondary(mut self, place: Place, remark: &'static str) -> Self {
        self.secondary.push(Label { place, remark: Some(remark) });
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }
}
