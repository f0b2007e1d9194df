//! The lines with which a tool says what it is and what it can touch.

use synsema_grammar::ast::{Span, StmtKind};

use crate::check::Kind;
use crate::manifest::Permission;
use crate::{CheckOptions, Project};

/// A tool's header, as far as it parses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolHeader {
    /// Its first `intent:` or `require` line, or else the start of the file.
    pub span: Span,
    /// Its top-level `require` lines.
    pub ceiling: Vec<Permission>,
}

impl ToolHeader {
    /// The header of a project's entry file, if [`check`](crate::check) judges that as a tool.
    pub fn of(project: &Project, options: &CheckOptions) -> Option<Self> {
        let entry = project.entry();
        let first = (entry.source().top_level())
            .find(|it| matches!(it.kind, StmtKind::Intent(_) | StmtKind::Require(_)));
        (Kind::of(entry, options) == Kind::Tool).then(|| Self {
            span: first.map_or(Span { start: 0, end: 0 }, |statement| statement.span),
            ceiling: project.ceiling().iter().map(Permission::of).collect(),
        })
    }
}
