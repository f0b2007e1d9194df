//! Whether a scope that a caller hands down is sure to arrive.
//!
//! A task may answer some of its arguments from a table, and make a request only for the rest. A
//! caller's literal is then among the scopes of an effect that never sees it.
//!
//! The test is coarse on purpose: one such task anywhere in the project is enough. Any task on the
//! way from the caller, or one that it calls, may turn a value away, and a wrong error costs more
//! than a missed one, which the gate still denies.

use synsema_grammar::ast::{ExprKind, Node, StmtKind};

use crate::effects::Effect;
use crate::{Project, ProjectFile};

/// Whether an effect's scope may come from a caller: the call reads a local, and neither it nor a
/// constant that it names spells the scope.
pub(super) fn is_handed_down(project: &Project, effect: &Effect) -> bool {
    let source = project.file(effect.file).source();
    let tree = source.tree();
    let names = source.resolution();
    let (Some(scope), Some(top)) = (effect.scope_text(), source.top_level_around(effect.span))
    else {
        return false;
    };
    let call = effect.span.range();
    let references = tree.descendants(Node::Stmt(top)).filter_map(|node| match node {
        Node::Expr(id) if call.contains(&tree[id].span.range().start) => names.reference(id),
        _ => None,
    });
    let (constants, locals): (Vec<_>, Vec<_>) =
        references.flat_map(|it| it.variables()).partition(|&id| names[id].is_file_level);
    let definitions = constants.iter().filter_map(|&id| Some(tree[names[id].definition?].span));
    !locals.is_empty()
        && !definitions.chain([effect.span]).any(|span| source.excerpt(span).contains(&scope))
}

/// Whether a task of this file may choose what to do by its arguments.
pub(super) fn may_screen(file: &ProjectFile) -> bool {
    let tree = file.tree();
    let is_choice = |node| match node {
        Node::Stmt(id) => matches!(
            tree[id].kind,
            StmtKind::When { .. } | StmtKind::Match { .. } | StmtKind::While { .. }
        ),
        Node::Expr(id) => {
            matches!(tree[id].kind, ExprKind::When { .. } | ExprKind::And(..) | ExprKind::Or(..))
        }
    };
    file.source().statements().any(|(id, _)| {
        matches!(&tree[id].kind, StmtKind::Task(task) if !task.parameters.is_empty())
            && tree.descendants(Node::Stmt(id)).any(is_choice)
    })
}
