//! Resolving expressions.

use synsema_grammar::ast::{Block, ExprId, ExprKind, Node};

use super::scopes::Resolver;

impl Resolver<'_> {
    pub(super) fn expression(&mut self, id: ExprId) {
        let tree = self.tree;
        self.depth.enter().run(|| match &tree[id].kind {
            ExprKind::Name(name) => self.refer(id, name),
            ExprKind::Lambda { parameters, body } => self.function(Node::Expr(id), |this| {
                let names: Vec<_> =
                    parameters.iter().map(|name| (&*name.text, name.span)).collect();
                this.scope(&Block::new(), &names, |this| this.expression(*body));
                this.mark_parameters(&names);
            }),
            ExprKind::Elsewhere(construct) => self.elsewhere(Node::Expr(id), construct),
            _ => self.children(Node::Expr(id)),
        });
        self.depth.leave();
    }

    pub(super) fn children(&mut self, node: Node) {
        self.tree.children(node, |child| match child {
            Node::Expr(expression) => self.expression(expression),
            Node::Stmt(statement) => {
                self.statement(statement);
            }
        });
    }
}
