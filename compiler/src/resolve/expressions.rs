//! Resolving expressions.

use synsema_grammar::ast::{Block, ExprId, ExprKind, Node};

use super::holes::names_in_braces;
use super::scopes::Resolver;

impl Resolver<'_> {
    pub(super) fn expression(&mut self, id: ExprId) {
        let tree = self.tree;
        self.depth.enter().run(|| match &tree[id].kind {
            ExprKind::Name(name) => self.refer(id, name),
            ExprKind::Text(text) => self.note_names_in_text(id, text),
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

    /// Such a mention reads nothing, so it captures no variable.
    fn note_names_in_text(&mut self, id: ExprId, text: &str) {
        if !text.bytes().any(|byte| byte == b'{') {
            return;
        }
        for name in names_in_braces(text) {
            if let Some(variable) = self.look_up(name).variables().next() {
                self.result.named_in_text.entry(id).or_default().push(variable);
            }
        }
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
