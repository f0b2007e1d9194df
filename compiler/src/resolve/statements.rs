//! Resolving statements, in the order in which they run.

use synsema_bytecode::catalog;
use synsema_grammar::ast::{
    Block, Elsewhere, ExprId, ExprKind, Name, Node, Span, StmtId, StmtKind, Task,
};

use super::declarations::bound_name;
use super::scopes::{Flow, Resolver};

impl<'t> Resolver<'t> {
    pub(super) fn block(&mut self, block: &[StmtId]) -> Flow {
        let mut flow = Flow::Continues;
        for &statement in block {
            if self.statement(statement) == Flow::Leaves {
                flow = Flow::Leaves;
            }
        }
        flow
    }

    fn scoped_block(&mut self, block: &Block, bound: &[(&'t str, Span)]) -> Flow {
        self.scope(block, bound, |this| this.block(block))
    }

    pub(super) fn statement(&mut self, id: StmtId) -> Flow {
        self.result.survey.note(id, &self.tree[id].kind, self.depth.is_outermost());
        let flow = self.depth.enter().run(|| self.statement_parts(id));
        self.depth.leave();
        self.bind_name_of(id);
        flow
    }

    fn bind_name_of(&mut self, id: StmtId) {
        let Some((name, exported)) = bound_name(&self.tree[id].kind) else { return };
        self.bind(&name.text, name.span);
        if let Some(variable) = self.result.binding(name.span) {
            let variable = self.variable(variable);
            variable.is_exported |= exported && variable.is_file_level;
        }
    }

    fn statement_parts(&mut self, id: StmtId) -> Flow {
        let tree = self.tree;
        match &tree[id].kind {
            StmtKind::Give(value) | StmtKind::Stop(value) => {
                value.iter().for_each(|&value| self.expression(value));
                return Flow::Leaves;
            }
            StmtKind::Raise(message) => {
                self.expression(*message);
                return Flow::Leaves;
            }
            StmtKind::Let { name, value, .. } => {
                if matches!(tree[*value].kind, ExprKind::Lambda { .. }) {
                    self.refuse_protected(name);
                }
                self.expression(*value);
            }
            StmtKind::Set { target, value } => {
                self.expression(*value);
                self.target(*target);
            }
            StmtKind::When { branches, otherwise } => {
                let mut outcomes = Vec::new();
                for (condition, block) in branches {
                    self.expression(*condition);
                    outcomes.push(self.branch(|this| this.block(block)));
                }
                outcomes.push(self.branch(|this| this.block(otherwise.as_deref().unwrap_or(&[]))));
                return self.join(outcomes);
            }
            StmtKind::Each { variable, collection, body } => {
                self.expression(*collection);
                self.scoped_block(body, &[(&variable.text, variable.span)]);
            }
            StmtKind::While { condition, body } => self.repeated(body, |this| {
                this.expression(*condition);
                this.block(body)
            }),
            StmtKind::Match { subject, arms, otherwise } => {
                self.expression(*subject);
                let mut outcomes: Vec<_> =
                    arms.iter().map(|arm| self.branch(|this| this.arm(arm))).collect();
                outcomes.push(self.branch(|this| this.block(otherwise.as_deref().unwrap_or(&[]))));
                return self.join(outcomes);
            }
            StmtKind::Try { body, recover_span, name, recover } => {
                let message =
                    name.as_ref().map_or(("error", *recover_span), |it| (&it.text, it.span));
                let tried = self.branch(|this| this.block(body));
                let recovered = self.branch(|this| this.scoped_block(recover, &[message]));
                return self.join([tried, recovered]);
            }
            StmtKind::Sandbox { under, body } => {
                under.iter().for_each(|&map| self.expression(map));
                return self.scoped_block(body, &[]);
            }
            StmtKind::Traced { body, .. } => return self.block(body),
            StmtKind::Task(task) => self.task(id, task),
            StmtKind::Type { name, .. } => self.refuse_protected(name),
            StmtKind::Test { body, .. } => self.function(Node::Stmt(id), |this| {
                this.scoped_block(body, &[]);
            }),
            StmtKind::Elsewhere { construct, .. } => self.elsewhere(Node::Stmt(id), construct),
            _ => self.children(Node::Stmt(id)),
        }
        Flow::Continues
    }

    fn task(&mut self, id: StmtId, task: &'t Task) {
        self.refuse_protected(&task.name);
        // The body cannot run before the name is bound.
        self.bind(&task.name.text, task.name.span);
        self.function(Node::Stmt(id), |this| {
            // Defaults see the scope around the task, and no other parameter.
            task.parameters.iter().flat_map(|each| each.default).for_each(|it| this.expression(it));
            let names = task.parameters.iter().map(|each| (&*each.name.text, each.name.span));
            let names: Vec<_> = names.collect();
            this.scoped_block(&task.body, &names);
            this.mark_parameters(&names);
        });
    }

    /// Resolves the target of a `set`, which changes the variable at its root.
    fn target(&mut self, target: ExprId) {
        self.expression(target);
        let mut root = target;
        while let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } =
            self.tree[root].kind
        {
            root = object;
        }
        let changed: Vec<_> =
            self.result.reference(root).iter().flat_map(|it| it.variables()).collect();
        changed.into_iter().for_each(|id| self.variable(id).is_rebound = true);
    }

    /// A construct that does not run still gets its names resolved, for the checker and the editor.
    pub(super) fn elsewhere(&mut self, node: Node, construct: &'t Elsewhere) {
        self.result.survey.has_unknown_code = true;
        construct.operands.iter().for_each(|&operand| self.expression(operand));
        let brought: &[&str] = match construct.keyword {
            "route" => &["request", "query", "params"],
            "socket" => &["socket"],
            _ => &[],
        };
        let brought: Vec<_> = brought.iter().map(|&name| (name, construct.keyword_span)).collect();
        self.function(node, |this| {
            this.scoped_block(&construct.body, &brought);
        });
    }

    fn refuse_protected(&mut self, name: &Name) {
        if catalog::is_protected(&name.text) {
            let fault = format!("`{}` is a protected builtin and cannot be redefined", name.text);
            self.result.faults.push((name.span, fault));
        }
    }
}
