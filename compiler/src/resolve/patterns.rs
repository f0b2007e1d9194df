//! Telling binders, variants and values apart in the arms of a `match`.

use synsema_grammar::ast::{Argument, Arm, ExprId, ExprKind, Pattern, Span, StmtKind};

use super::scopes::{Flow, Resolver};

type Binders<'t> = Vec<(&'t str, Span)>;

impl<'t> Resolver<'t> {
    /// A pattern's values are read around the arm; its binders exist in the guard and the body.
    pub(super) fn arm(&mut self, arm: &'t Arm) -> Flow {
        let mut binders = Binders::new();
        match arm.pattern {
            // A bare name as the whole pattern compares.
            Pattern::Expr(whole) if self.bare_name(whole).is_some_and(|name| name != "_") => {
                self.expression(whole);
            }
            ref pattern => self.pattern(pattern, &mut binders),
        }
        self.scope(&arm.body, &binders, |this| {
            arm.guard.iter().for_each(|&guard| this.expression(guard));
            this.block(&arm.body)
        })
    }

    fn pattern(&mut self, pattern: &'t Pattern, binders: &mut Binders<'t>) {
        self.depth.enter().run(|| match pattern {
            Pattern::Expr(expression) => self.expression_pattern(*expression, binders),
            Pattern::List { before, rest, after, .. } => {
                before.iter().for_each(|item| self.pattern(item, binders));
                let rest = rest.iter().flat_map(|rest| &rest.name);
                binders.extend(rest.map(|name| (&*name.text, name.span)));
                after.iter().for_each(|item| self.pattern(item, binders));
            }
            Pattern::Map { entries, .. } => {
                for (key, value) in entries {
                    match value {
                        Some(value) => self.pattern(value, binders),
                        None => binders.push((&key.text, key.span)),
                    }
                }
            }
        });
        self.depth.leave();
    }

    fn expression_pattern(&mut self, id: ExprId, binders: &mut Binders<'t>) {
        let tree = self.tree;
        self.depth.enter().run(|| match &tree[id].kind {
            ExprKind::Name(name) if &**name == "_" => {}
            ExprKind::Name(name) => binders.push((name, tree[id].span)),
            ExprKind::Call { callee, arguments, piped: false }
                if self.is_variant(*callee, arguments) =>
            {
                self.result.variant_patterns.insert(id);
                self.expression(*callee);
                arguments.iter().for_each(|field| self.expression_pattern(field.value, binders));
            }
            _ => self.expression(id),
        });
        self.depth.leave();
    }

    /// `E.v(…)` and `m.E.v(…)` take a variant apart, while `m.f(…)` computes a value. An enum that
    /// arrives in a variable is known by the binders that follow it.
    fn is_variant(&self, callee: ExprId, arguments: &[Argument]) -> bool {
        let ExprKind::Member { object, .. } = self.tree[callee].kind else { return false };
        if arguments.iter().any(|argument| argument.name.is_some()) {
            return false;
        }
        let (root, is_direct) = match self.tree[object].kind {
            ExprKind::Member { object, .. } => (object, false),
            _ => (object, true),
        };
        let variable = self.bare_name(root).and_then(|name| self.nearest(name));
        let definition = variable.and_then(|variable| self.result[variable].definition);
        match definition.map(|statement| &self.tree[statement].kind) {
            Some(StmtKind::Enum { .. }) => is_direct,
            Some(StmtKind::Use { .. }) => !is_direct,
            _ => arguments.iter().any(|argument| self.bare_name(argument.value).is_some()),
        }
    }

    fn bare_name(&self, expression: ExprId) -> Option<&'t str> {
        match &self.tree[expression].kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}
