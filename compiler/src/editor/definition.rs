//! Where a name comes from.

use synsema_grammar::ast::{Span, StmtKind};

use super::mentions::{Target, mention_at};
use crate::{Place, Project};

/// Where the name at `offset` is first bound. The path of a `use` leads to the start of its file.
pub fn definition(project: &Project, offset: u32) -> Option<Place> {
    match mention_at(project, offset).map(|mention| mention.target) {
        Some(Target::Defined(found)) => Some(project.file(found.file).place(found.span)),
        Some(_) => None,
        None => used_file(project, offset),
    }
}

fn used_file(project: &Project, offset: u32) -> Option<Place> {
    let entry = project.entry();
    let statement = entry.source().survey().uses.iter().find(|&&id| {
        matches!(&entry.tree()[id].kind, StmtKind::Use { path, .. }
            if (path.span.start..=path.span.end).contains(&offset))
    })?;
    Some(project.file(entry.import(*statement)?).place(Span::default()))
}
