//! Telling tools, modules and programs apart, since each is judged differently.

use std::path::Path;

use synsema_grammar::ast::StmtKind;

use crate::ProjectFile;

const TOOLS_FOLDER: &str = ".lampson/tools";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A model calls it, and its host grants only what it declares.
    Tool,
    /// It has no ceiling of its own.
    Module,
    Program,
}

impl Kind {
    pub(super) fn of(file: &ProjectFile) -> Self {
        let path = Path::new(file.path());
        let name = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        let any =
            |test: &dyn Fn(&StmtKind) -> bool| file.source().top_level().any(|it| test(&it.kind));

        let is_in_tools_folder = path.parent().is_some_and(|folder| folder.ends_with(TOOLS_FOLDER));
        let has_intent = any(&|it| matches!(it, StmtKind::Intent(_)));
        let exports_its_name = any(
            &|it| matches!(it, StmtKind::Task(task) if task.exported && *task.name.text == *name),
        );
        if (is_in_tools_folder && !name.starts_with('_')) || (has_intent && exports_its_name) {
            Self::Tool
        } else if !has_intent && any(&is_export) && !any(&|it| matches!(it, StmtKind::Require(_))) {
            Self::Module
        } else {
            Self::Program
        }
    }
}

fn is_export(statement: &StmtKind) -> bool {
    match statement {
        StmtKind::Task(task) => task.exported,
        StmtKind::Let { exported, .. }
        | StmtKind::Type { exported, .. }
        | StmtKind::Enum { exported, .. }
        | StmtKind::Elsewhere { exported, .. } => *exported,
        _ => false,
    }
}
