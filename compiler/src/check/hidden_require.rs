//! `require` lines that read like grants and are not.

use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_grammar::ast::{Span, StmtKind};

use super::kind::Kind;
use crate::grants::RequireLine;
use crate::{Diagnostic, Project, ProjectFile};

rule! {
    /// A `require` inside a task, block or module that the ceiling does not cover.
    ///
    /// It reads like a grant, but only the entry file's top-level lines grant, so the call that
    /// relies on it is denied.
    HIDDEN_REQUIRE = "hidden-require", program: Error, tool: Error
}

pub(super) fn find(project: &Project, kind: Kind) -> Vec<Diagnostic> {
    let ceiling = Ceiling::of(project.entry(), kind);
    let header = header(project.entry()).map(|span| project.entry().place(span));
    let mut found = Vec::new();
    for file in project.files() {
        for (line, is_top_level) in RequireLine::all(file) {
            if is_top_level || ceiling.may_cover(line) {
                continue;
            }
            let written = file.source().excerpt(line.span).trim_start_matches("require").trim();
            let message = format!("`{written}` is not granted here");
            let help = format!(
                "delete it, or move it to the header of `{}` for review",
                project.entry().path()
            );
            let error = Diagnostic::new(&HIDDEN_REQUIRE, file.place(line.span), message)
                .remark("this line grants nothing")
                .help(help);
            found.push(match &header {
                Some(header) => error.secondary(header.clone(), "the ceiling is fixed here"),
                None => error,
            });
        }
    }
    found
}

/// The last of the `intent:`, `require` and `use` lines that open a file.
fn header(file: &ProjectFile) -> Option<Span> {
    let lines = file.source().top_level().take_while(|statement| {
        matches!(statement.kind, StmtKind::Intent(_) | StmtKind::Require(_) | StmtKind::Use { .. })
    });
    lines.last().map(|statement| statement.span)
}

/// The most that a ceiling may turn out to grant.
struct Ceiling(Vec<Grant>);

impl Ceiling {
    fn of(entry: &ProjectFile, kind: Kind) -> Self {
        // A tool's host grants the clock only to a tool that declares it.
        let ambient = if kind == Kind::Tool { &[Capability::Stdout] } else { Capability::AMBIENT };
        let lines = RequireLine::all(entry).filter(|&(_, is_top_level)| is_top_level);
        let declared = lines.filter_map(|(line, _)| {
            known_grant(line).or_else(|| line.capability().map(Grant::unscoped))
        });
        Self(ambient.iter().copied().map(Grant::unscoped).chain(declared).collect())
    }

    fn may_cover(&self, line: RequireLine<'_>) -> bool {
        match (known_grant(line), line.capability()) {
            (Some(wanted), _) => self.0.iter().any(|grant| grant.covers_grant(&wanted)),
            (None, Some(wanted)) => self.0.iter().any(|grant| grant.capability().includes(wanted)),
            // The unknown name is an error of its own.
            (None, None) => true,
        }
    }
}

fn known_grant(line: RequireLine<'_>) -> Option<Grant> {
    line.requirement()?.constant_grant(&Anchors::default())?.ok()
}
