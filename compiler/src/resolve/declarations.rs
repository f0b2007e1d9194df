//! Which names a run of statements can bind in its own scope.

use synsema_grammar::ast::{ExprId, ExprKind, Name, Node, StmtId, StmtKind, Tree};

/// The name that a statement binds, and whether it exports it.
pub(crate) fn bound_name(statement: &StmtKind) -> Option<(&Name, bool)> {
    match statement {
        StmtKind::Let { name, exported, .. }
        | StmtKind::Type { name, exported, .. }
        | StmtKind::Enum { name, exported, .. } => Some((name, *exported)),
        StmtKind::Task(task) => Some((&task.name, task.exported)),
        StmtKind::Use { alias, .. } => Some((alias, false)),
        StmtKind::Elsewhere { construct, exported } => Some((construct.binds.as_ref()?, *exported)),
        _ => None,
    }
}

/// The bindings in a block and in the blocks inside it that open no scope, in source order.
pub(super) fn declarations<'t>(tree: &'t Tree, block: &[StmtId]) -> Vec<(StmtId, &'t Name)> {
    let mut found = Vec::new();
    let mut pending: Vec<StmtId> = block.to_vec();
    while let Some(id) = pending.pop() {
        let statement = &tree[id].kind;
        found.extend(bound_name(statement).map(|(name, _)| (id, name)));
        match statement {
            StmtKind::When { branches, otherwise } => {
                pending.extend(branches.iter().map(|(_, block)| block).chain(otherwise).flatten());
            }
            StmtKind::While { body, .. }
            | StmtKind::Try { body, .. }
            | StmtKind::Traced { body, .. }
            | StmtKind::Match { otherwise: Some(body), .. } => pending.extend(body),
            StmtKind::Let { value, .. }
            | StmtKind::Set { value, .. }
            | StmtKind::Give(Some(value))
            | StmtKind::Expr(value) => {
                if let ExprKind::Block(inner) = tree[*value].kind {
                    pending.push(inner);
                }
            }
            _ => {}
        }
    }
    found.sort_unstable_by_key(|(_, name)| name.span);
    found
}

/// Whether a statement reads no variable and calls nothing, so that no code can tell whether it ran
/// before or after its neighbours.
pub(super) fn is_inert(tree: &Tree, statement: StmtId) -> bool {
    match &tree[statement].kind {
        StmtKind::Task(_)
        | StmtKind::Type { .. }
        | StmtKind::Enum { .. }
        | StmtKind::Test { .. }
        | StmtKind::Require(_) => true,
        StmtKind::Let { value, .. } => is_literal(tree, *value),
        _ => false,
    }
}

fn is_literal(tree: &Tree, value: ExprId) -> bool {
    use ExprKind::{Bool, List, Map, Negate, Nothing, Number, Text};
    tree.descendants(Node::Expr(value)).all(|node| match node {
        Node::Expr(part) => matches!(
            tree[part].kind,
            Nothing | Bool(_) | Number(_) | Text(_) | List(_) | Map(_) | Negate(_)
        ),
        Node::Stmt(_) => false,
    })
}
