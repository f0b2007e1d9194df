//! Walking the tree without caring what each node is.
//!
//! Invariant: nothing here recurses, so a walk is safe at any depth.

use super::{Block, Elsewhere, ExprId, ExprKind, Pattern, StmtId, StmtKind, TemplatePart, Tree};

/// A statement or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A statement.
    Stmt(StmtId),
    /// An expression.
    Expr(ExprId),
}

impl Tree {
    /// Visits the direct children of `node` in source order, including the expressions in its
    /// patterns and parameter defaults.
    pub fn children(&self, node: Node, visit: impl FnMut(Node)) {
        match node {
            Node::Stmt(id) => Visitor(visit).stmt(&self[id].kind),
            Node::Expr(id) => Visitor(visit).expr(self, &self[id].kind),
        }
    }

    /// `node` and everything under it, each parent before its children, in source order.
    pub fn descendants(&self, node: Node) -> impl Iterator<Item = Node> {
        let mut pending = vec![node];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            let waiting = pending.len();
            self.children(node, |child| pending.push(child));
            pending.get_mut(waiting..)?.reverse();
            Some(node)
        })
    }
}

struct Visitor<F>(F);

impl<F: FnMut(Node)> Visitor<F> {
    fn exprs(&mut self, ids: impl IntoIterator<Item = ExprId>) {
        ids.into_iter().map(Node::Expr).for_each(&mut self.0);
    }

    fn blocks<'a>(&mut self, blocks: impl IntoIterator<Item = &'a Block>) {
        blocks.into_iter().flatten().copied().map(Node::Stmt).for_each(&mut self.0);
    }

    fn headed(&mut self, header: impl IntoIterator<Item = ExprId>, body: &Block) {
        self.exprs(header);
        self.blocks([body]);
    }

    fn elsewhere(&mut self, construct: &Elsewhere) {
        self.headed(construct.operands.iter().copied(), &construct.body);
    }

    fn pattern(&mut self, pattern: &Pattern) {
        let mut pending = Vec::new();
        let mut next = Some(pattern);
        while let Some(pattern) = next {
            match pattern {
                Pattern::Expr(id) => self.exprs([*id]),
                Pattern::List { before, after, .. } => {
                    pending.extend(before.iter().chain(after).rev());
                }
                Pattern::Map { entries, .. } => {
                    pending.extend(entries.iter().rev().filter_map(|(_, value)| value.as_ref()));
                }
            }
            next = pending.pop();
        }
    }

    fn expr(&mut self, tree: &Tree, kind: &ExprKind) {
        match kind {
            ExprKind::Nothing
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::Text(_)
            | ExprKind::Name(_) => {}
            ExprKind::Template(parts) => self.exprs(parts.iter().filter_map(|part| match part {
                TemplatePart::Hole(id) => Some(*id),
                TemplatePart::Text(_) => None,
            })),
            ExprKind::List(items) => self.exprs(items.iter().copied()),
            ExprKind::Map(entries) => self.exprs(entries.iter().flat_map(|&(k, v)| [k, v])),
            ExprKind::Member { object: only, .. }
            | ExprKind::Negate(only)
            | ExprKind::Not(only)
            | ExprKind::Lambda { body: only, .. }
            | ExprKind::Sandbox(only)
            | ExprKind::Show { value: only, .. } => self.exprs([*only]),
            ExprKind::Index { object: left, index: right }
            | ExprKind::Arithmetic { left, right, .. }
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right) => self.exprs([*left, *right]),
            ExprKind::Call { callee, arguments, .. } => {
                // The value of a pipe is the one argument that is written before its callee.
                let mut values = arguments.iter().map(|argument| argument.value).peekable();
                self.exprs(values.next_if(|&id| tree[id].span.start < tree[*callee].span.start));
                self.exprs([*callee]);
                self.exprs(values);
            }
            ExprKind::Comparison { first, rest } => {
                self.exprs([*first]);
                self.exprs(rest.iter().map(|&(_, operand)| operand));
            }
            ExprKind::When { condition, value, alternative } => {
                self.exprs([*condition, *value]);
                self.exprs(*alternative);
            }
            ExprKind::Block(id) => (self.0)(Node::Stmt(*id)),
            ExprKind::Elsewhere(construct) => self.elsewhere(construct),
        }
    }

    fn stmt(&mut self, kind: &StmtKind) {
        match kind {
            StmtKind::Type { .. }
            | StmtKind::Enum { .. }
            | StmtKind::Use { .. }
            | StmtKind::Intent(_) => {}
            StmtKind::Expr(only)
            | StmtKind::Let { value: only, .. }
            | StmtKind::Raise(only)
            | StmtKind::Log(only)
            | StmtKind::Checkpoint(only)
            | StmtKind::Invariant { condition: only, .. } => self.exprs([*only]),
            StmtKind::Set { target, value } => self.exprs([*target, *value]),
            StmtKind::Give(value) | StmtKind::Stop(value) => self.exprs(*value),
            StmtKind::When { branches, otherwise } => {
                for (condition, body) in branches {
                    self.headed([*condition], body);
                }
                self.blocks(otherwise);
            }
            StmtKind::Each { collection: header, body, .. }
            | StmtKind::While { condition: header, body } => self.headed([*header], body),
            StmtKind::Match { subject, arms, otherwise } => {
                self.exprs([*subject]);
                for arm in arms {
                    self.pattern(&arm.pattern);
                    self.headed(arm.guard, &arm.body);
                }
                self.blocks(otherwise);
            }
            StmtKind::Try { body, recover, .. } => self.blocks([body, recover]),
            StmtKind::Sandbox { under, body } => self.headed(*under, body),
            StmtKind::Traced { body, .. } | StmtKind::Test { body, .. } => self.blocks([body]),
            StmtKind::Task(task) => {
                let defaults = task.parameters.iter().filter_map(|parameter| parameter.default);
                self.headed(defaults, &task.body);
            }
            StmtKind::Require(require) => {
                self.exprs(require.scope);
                self.exprs(require.bound_to.iter().copied());
            }
            StmtKind::Elsewhere { construct, .. } => self.elsewhere(construct),
        }
    }
}
