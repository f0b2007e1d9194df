//! Telling tools, modules and programs apart, since each is judged differently.

use synsema_grammar::ast::StmtKind;

use crate::{CheckOptions, ProjectFile};

const TOOLS_FOLDER: &str = ".lampson/tools";

/// The strictest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// A model calls it, and its host grants only what it declares.
    Tool,
    Program,
    /// It has no ceiling of its own.
    Module,
}

impl Kind {
    pub(crate) fn of(file: &ProjectFile, options: &CheckOptions) -> Self {
        let name = file.stem();
        let any =
            |test: &dyn Fn(&StmtKind) -> bool| file.source().top_level().any(|it| test(&it.kind));

        let has_intent = any(&|it| matches!(it, StmtKind::Intent(_)));
        let exports_its_name = any(
            &|it| matches!(it, StmtKind::Task(task) if task.exported && *task.name.text == *name),
        );
        if options.as_tools
            || (Self::is_in_tools_folder(file, options) && !name.starts_with('_'))
            || (has_intent && exports_its_name)
        {
            Self::Tool
        } else if !has_intent && any(&is_export) && !any(&|it| matches!(it, StmtKind::Require(_))) {
            Self::Module
        } else {
            Self::Program
        }
    }

    pub(super) fn is_in_tools_folder(file: &ProjectFile, options: &CheckOptions) -> bool {
        options.folder_of(file.path()).ends_with(TOOLS_FOLDER)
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
