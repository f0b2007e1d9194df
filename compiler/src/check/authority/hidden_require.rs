//! `require` lines that read like grants and are not.

use std::cell::LazyCell;

use foldhash::HashSet;
use synsema_bytecode::catalog::{Builtin, CallsBuiltin};
use synsema_grammar::ast::{Block, Node, Span, StmtKind};
use synsema_grammar::line_ends;

use super::ceiling::{Ceiling, Line};
use super::header::Header;
use crate::grants::RequireLine;
use crate::{Diagnostic, Edit, Fix, Project, ProjectFile, Safety};

rule! {
    /// A `require` inside a task, block or module that the ceiling does not cover.
    ///
    /// It reads like a grant, but only the entry file's top-level lines grant, so the call that
    /// relies on it is denied. In a module, only the tasks that the importer can reach are judged.
    ///
    /// ```synsema,wrong
    /// task roll()
    ///     require random
    ///     give random_int(1, 6)
    /// print(roll())
    /// ```
    ///
    /// ```synsema,right
    /// require random
    /// task roll()
    ///     give random_int(1, 6)
    /// print(roll())
    /// ```
    HIDDEN_REQUIRE = "hidden-require", program: Error, tool: Error
}

pub(super) fn find(
    project: &Project,
    header: &Header<'_>,
    ceiling: &Ceiling<'_>,
) -> Vec<Diagnostic> {
    let entry = project.entry().path();
    let has_call_tool = LazyCell::new(|| project.files().iter().any(mentions_call_tool));
    let mut found = Vec::new();
    for (index, file) in project.files().iter().enumerate() {
        let removable = LazyCell::new(|| removable(file));
        let nested = RequireLine::all(file).filter(|&(_, is_top_level)| !is_top_level);
        for line in nested.filter_map(|(line, _)| Line::new(line, &ceiling.anchors)) {
            let span = line.written.span;
            if is_covered(&line, ceiling) || (index != 0 && !is_reached(project, index, span)) {
                continue;
            }
            let whose = if index == 0 { "here".to_owned() } else { format!("by `{entry}`") };
            let message = format!("`{}` is not granted {whose}", line.written.text());
            let mut error = Diagnostic::new(&HIDDEN_REQUIRE, file.place(span), message)
                .remark("this line grants nothing")
                .help(format!("delete it, or move it to the header of `{entry}` for review"));
            let is_removable = removable.contains(&span);
            // `call_tool` reads a task's own lines, and a module's are there for other importers.
            let stays = !is_removable || index != 0 || *has_call_tool;
            // A computed scope may use names that the header cannot see.
            if line.requirement.is_literal() {
                error = error.fix(if stays {
                    let copy = header.add(&line_ends::normalize(file.source().excerpt(span)));
                    Fix::new(Safety::Widens, "copy it to the header", [copy])
                } else {
                    Fix::new(Safety::Widens, "move it to the header", header.adopt(file, span))
                });
            }
            if is_removable {
                let removal = Edit::delete_lines(file.place(span));
                error = error.fix(Fix::new(Safety::Guess, "delete the line", [removal]));
            }
            found.push(header.mark(error, "the ceiling is fixed here"));
        }
    }
    found
}

fn is_covered(nested: &Line<'_>, ceiling: &Ceiling<'_>) -> bool {
    ceiling.is_ambient(nested.capability())
        || ceiling.lines.iter().any(|it| ceiling.may_cover(it, nested))
}

fn is_reached(project: &Project, index: usize, span: Span) -> bool {
    let source = project.file(index).source();
    let task =
        source.top_level_around(span).and_then(|id| source.resolution().function(Node::Stmt(id)));
    task.is_none_or(|task| project.effects().reaches(index, task))
}

fn mentions_call_tool(file: &ProjectFile) -> bool {
    let mut uses = file.resolution().builtin_uses(file.tree());
    uses.any(|(_, builtin)| builtin == Builtin::Calls(CallsBuiltin::CallTool))
}

/// The statements that share their block with another, since an empty block does not parse.
fn removable(file: &ProjectFile) -> HashSet<Span> {
    let tree = file.tree();
    let blocks = file.source().statements().flat_map(|(id, _)| blocks(&tree[id].kind));
    blocks.filter(|block| block.len() > 1).flatten().map(|&id| tree[id].span).collect()
}

fn blocks(statement: &StmtKind) -> Vec<&Block> {
    match statement {
        StmtKind::Task(task) => vec![&task.body],
        StmtKind::Each { body, .. }
        | StmtKind::While { body, .. }
        | StmtKind::Sandbox { body, .. }
        | StmtKind::Traced { body, .. }
        | StmtKind::Test { body, .. } => vec![body],
        StmtKind::Try { body, recover, .. } => vec![body, recover],
        StmtKind::When { branches, otherwise } => {
            branches.iter().map(|(_, body)| body).chain(otherwise).collect()
        }
        StmtKind::Match { arms, otherwise, .. } => {
            arms.iter().map(|arm| &arm.body).chain(otherwise).collect()
        }
        _ => Vec::new(),
    }
}
