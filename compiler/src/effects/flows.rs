//! Where values go within one file.
//!
//! Invariant: a flow carries content, not choice. A condition, a comparison and the key of a lookup
//! only pick among values that were already there.

use synsema_grammar::ast::{ExprId, ExprKind, Node, StmtKind, Tree};

use super::facts::changed_by;
use crate::resolve::{FunctionId, Meaning, Resolution, VariableId};

/// Something that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Slot {
    Expression(ExprId),
    Variable(VariableId),
    /// What a function gives.
    Result(FunctionId),
    /// The arguments of calls whose callee is only known when they run.
    Indirect,
}

/// Sorted pairs of a slot and one that its value goes into.
pub(super) struct Flows(Vec<(Slot, Slot)>);

impl Flows {
    pub(super) fn of(tree: &Tree, names: &Resolution) -> Self {
        let mut flows = Self(Vec::new());
        let top = Slot::Result(FunctionId::TOP_LEVEL);
        let mut pending: Vec<_> = tree.body.iter().map(|&id| (Node::Stmt(id), top, top)).collect();
        // `result` is where a `give` goes, and `value` where a statement's own value does.
        while let Some((node, result, value)) = pending.pop() {
            let inside = match (names.function(node), node) {
                (Some(function), _) => (Slot::Result(function), Slot::Result(function)),
                (None, Node::Expr(id)) => (result, Slot::Expression(id)),
                (None, Node::Stmt(_)) => (result, value),
            };
            match node {
                Node::Expr(id) => flows.expression(tree, names, id),
                Node::Stmt(id) => flows.statement(tree, names, &tree[id].kind, result, value),
            }
            tree.children(node, |child| pending.push((child, inside.0, inside.1)));
        }
        flows.0.sort_unstable();
        flows
    }

    pub(super) fn from(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let rest = self.0.get(self.0.partition_point(|&(from, _)| from < slot)..);
        rest.into_iter().flatten().take_while(move |it| it.0 == slot).map(|it| it.1)
    }

    fn statement(
        &mut self,
        tree: &Tree,
        names: &Resolution,
        statement: &StmtKind,
        result: Slot,
        own: Slot,
    ) {
        match statement {
            &StmtKind::Give(Some(value)) => self.add(value, [result]),
            &StmtKind::Expr(value) => self.add(value, [own]),
            StmtKind::Let { name, value, .. }
            | StmtKind::Each { variable: name, collection: value, .. } => {
                self.add(*value, names.binding(name.span).map(Slot::Variable));
            }
            &StmtKind::Set { target, value } => {
                self.add(value, changed_by(tree, names, target).map(Slot::Variable));
            }
            StmtKind::Match { subject, arms, .. } => {
                let variables = arms.iter().flat_map(|arm| names.scope(&arm.body));
                let binders = variables.filter(|&&it| names[it].definition.is_none());
                self.add(*subject, binders.copied().map(Slot::Variable));
            }
            StmtKind::Task(task) => {
                for parameter in &task.parameters {
                    let variable = names.binding(parameter.name.span).map(Slot::Variable);
                    parameter.default.into_iter().for_each(|it| self.add(it, variable));
                }
            }
            _ => {}
        }
    }

    fn expression(&mut self, tree: &Tree, names: &Resolution, id: ExprId) {
        let whole = Slot::Expression(id);
        match &tree[id].kind {
            ExprKind::Name(_) => {
                let variables = names.reference(id).into_iter().flat_map(|it| it.variables());
                self.0.extend(variables.map(|it| (Slot::Variable(it), whole)));
            }
            ExprKind::Comparison { .. } | ExprKind::Not(_) => {}
            &ExprKind::Index { object, .. } => self.add(object, [whole]),
            &ExprKind::When { value, alternative, .. } => {
                alternative.into_iter().chain([value]).for_each(|it| self.add(it, [whole]));
            }
            ExprKind::Call { callee, arguments, .. } => {
                let is_indirect = !is_named(tree, names, *callee);
                self.add(*callee, [whole]);
                for argument in arguments {
                    self.add(argument.value, is_indirect.then_some(Slot::Indirect));
                    self.add(argument.value, [whole]);
                }
            }
            _ => tree.children(Node::Expr(id), |child| {
                if let Node::Expr(part) = child {
                    self.add(part, [whole]);
                }
            }),
        }
    }

    fn add(&mut self, value: ExprId, slots: impl IntoIterator<Item = Slot>) {
        self.0.extend(slots.into_iter().map(|slot| (Slot::Expression(value), slot)));
    }
}

/// Whether a callee is a builtin, or is called by the name that it was defined with.
fn is_named(tree: &Tree, names: &Resolution, callee: ExprId) -> bool {
    let root =
        if let ExprKind::Member { object, .. } = tree[callee].kind { object } else { callee };
    let variable = names.only_variable(root).map(|id| &names[id]).filter(|it| !it.is_rebound);
    let definition = variable.and_then(|it| it.definition).map(|id| &tree[id].kind);
    matches!(names.certain(callee), Some(Meaning::Builtin(_)))
        || definition.is_some_and(|it| !matches!(it, StmtKind::Let { .. }))
}
