//! Every place that names one thing.
//!
//! Invariant: two files are one when their loader gave them the same [`SourceFile`], so a module is
//! searched once however many programs use it.

use std::sync::Arc;

use foldhash::HashSet;

use super::lookup::Definition;
use super::mentions::{Mention, Role, Target, mention_at, mentions};
use crate::{Place, Project, ProjectFile, SourceFile};

/// One place where a name is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Occurrence {
    /// The name alone.
    pub place: Place,
    /// What is done with it there.
    pub role: Role,
}

/// The places that name what is named at `offset`, in `project` and in `others`, which may hold the
/// programs that import it. A builtin is followed through the entry file only.
pub fn references(project: &Project, offset: u32, others: &[Project]) -> Vec<Occurrence> {
    match mention_at(project, offset).map(|mention| mention.target) {
        Some(Target::Defined(definition)) => {
            let files = search(project, definition, others);
            files
                .iter()
                .flat_map(|(file, found)| found.iter().map(|it| occurrence(file, it)))
                .collect()
        }
        _ => occurrences(project, offset),
    }
}

/// The places in the entry file that name what is named at `offset`.
pub fn occurrences(project: &Project, offset: u32) -> Vec<Occurrence> {
    let Some(wanted) = mention_at(project, offset) else { return Vec::new() };
    let same = mentions(project, 0).into_iter().filter(|it| it.target == wanted.target);
    same.map(|mention| occurrence(project.entry(), &mention)).collect()
}

/// Each file that can see a definition of `home` and spells its name, with its mentions of it. A
/// file may have none, if the name stands in a comment or on a line that does not parse.
pub(super) fn search<'p>(
    home: &'p Project,
    definition: Definition,
    others: &'p [Project],
) -> Vec<(&'p ProjectFile, Vec<Mention>)> {
    let source = home.file(definition.file).source();
    let name = definition.name(home);
    let is_local = definition.is_local(home);
    let mut searched = HashSet::<*const SourceFile>::default();
    let mut found = Vec::new();
    for project in std::iter::once(home).chain(others) {
        let is_source = |file: &ProjectFile| Arc::ptr_eq(file.source(), source);
        let Some(defining) = project.files().iter().position(is_source) else { continue };
        let wanted = Target::Defined(Definition { file: defining, ..definition });
        for (index, file) in project.files().iter().enumerate() {
            let can_see =
                index == defining || !(is_local || file.source().survey().uses.is_empty());
            if can_see
                && searched.insert(Arc::as_ptr(file.source()))
                && file.source().text().contains(name)
            {
                let mut same = mentions(project, index);
                same.retain(|mention| mention.target == wanted);
                found.push((file, same));
            }
        }
    }
    found
}

fn occurrence(file: &ProjectFile, mention: &Mention) -> Occurrence {
    Occurrence { place: file.place(mention.span), role: mention.role }
}
