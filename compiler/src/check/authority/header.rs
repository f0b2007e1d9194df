//! The `intent:`, `require` and `use` lines that open a file, where a reviewer looks for grants.

use synsema_grammar::ast::{Span, StmtKind};
use synsema_grammar::line_ends;

use crate::{Diagnostic, Edit, ProjectFile};

pub(super) struct Header<'a> {
    file: &'a ProjectFile,
    last: Option<Span>,
    /// The line that a new `require` goes under: the last of its kind, or else the `intent:`.
    last_declaration: Option<Span>,
}

impl<'a> Header<'a> {
    pub(super) fn of(file: &'a ProjectFile) -> Self {
        let mut header = Self { file, last: None, last_declaration: None };
        for statement in file.source().top_level() {
            match statement.kind {
                StmtKind::Intent(_) | StmtKind::Require(_) => {
                    header.last_declaration = Some(statement.span);
                }
                StmtKind::Use { .. } => {}
                _ => break,
            }
            header.last = Some(statement.span);
        }
        header
    }

    pub(super) fn holds(&self, statement: Span) -> bool {
        self.last.is_some_and(|last| statement.end <= last.end)
    }

    /// Points a diagnostic at the header too, if there is one.
    pub(super) fn mark(&self, diagnostic: Diagnostic, remark: &'static str) -> Diagnostic {
        match self.last {
            Some(last) => diagnostic.secondary(self.file.place(last), remark),
            None => diagnostic,
        }
    }

    /// The edit that adds one line, given without its line end.
    pub(super) fn add(&self, line: &str) -> Edit {
        let lines = self.file.lines();
        let above = self.last_declaration.map_or(0, |span| lines.position(span.end).line);
        let (start, text) = match lines.line_start(above + 1) {
            Some(start) => (start, format!("{line}\n")),
            None => (self.file.source().text().len() as u32, format!("\n{line}")),
        };
        Edit::replace(self.file.place(Span { start, end: start }), &text)
    }

    /// The edits that take a statement, with the comment beside it, to the header.
    pub(super) fn adopt(&self, file: &ProjectFile, statement: Span) -> [Edit; 2] {
        let removal = Edit::delete_lines(file.place(statement));
        let lines = line_ends::normalize(file.source().excerpt(removal.place.span).trim());
        [self.add(&lines), removal]
    }
}
