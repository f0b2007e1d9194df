//! The rules that the grammar leaves out so that breaking one can be explained.
//!
//! Invariant: a rule looks at one construct as it is built, and refusing it never stops the parse.

pub(crate) mod depth;
mod server;

use std::collections::HashSet;

use crate::SyntaxError;
use crate::ast::{ExprId, ExprKind, Number, Require, Span};
use crate::builder::Builder;
use crate::literal;
use crate::messages::excerpt;
use crate::tokens::{Kind, Lexer, Token};

impl Builder<'_> {
    fn refuse(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.errors.push(SyntaxError::new(span, message).help(help));
    }

    pub(crate) fn check_expression_statement(&mut self, start: u32, value: ExprId) {
        let value = &self.tree[value];
        // In parentheses it starts after the statement does.
        if matches!(value.kind, ExprKind::When { .. }) && value.span.start == start {
            let help = "leave out `then`, and indent what follows it on the next line";
            self.refuse(value.span, "a statement cannot start with an inline `when`", help);
        }
    }

    /// Tells whether `set` can assign to `target`.
    pub(crate) fn check_target(&mut self, target: ExprId) -> bool {
        let mut root = &self.tree[target];
        while let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } = root.kind {
            root = &self.tree[object];
        }
        let message = match root.kind {
            ExprKind::Name(_) => return true,
            ExprKind::Bool(_) | ExprKind::Nothing => "`set` cannot assign to a reserved word",
            _ => "`set` cannot assign to this",
        };
        let help = "the target is a variable or a part of one, such as `order.items[0]`";
        self.refuse(self.tree[target].span, message, help);
        false
    }

    /// Tells whether `word` is a type that a parameter can have.
    pub(crate) fn check_parameter_type(&mut self, word: &Token, default: Option<ExprId>) -> bool {
        let declared = word.text(self.source);
        if !matches!(declared, "text" | "number" | "bool" | "list" | "map") {
            let message = format!("unknown parameter type `{}`", excerpt(declared));
            self.refuse(word.span, message, "use `text`, `number`, `bool`, `list` or `map`");
            return false;
        }
        if let Some(default) = default
            && let Some(found) = self.literal_type(default)
            && found != declared
        {
            let message = format!("the default is of type `{found}`, not `{declared}`");
            let help = "give a default of the parameter's type, or `nothing`";
            self.refuse(self.tree[default].span, message, help);
        }
        true
    }

    fn literal_type(&self, value: ExprId) -> Option<&'static str> {
        match self.tree[value].kind {
            ExprKind::Text(_) | ExprKind::Template(_) => Some("text"),
            ExprKind::Number(_) => Some("number"),
            ExprKind::Negate(operand) if matches!(self.tree[operand].kind, ExprKind::Number(_)) => {
                Some("number")
            }
            ExprKind::Bool(_) => Some("bool"),
            ExprKind::List(_) => Some("list"),
            ExprKind::Map(_) => Some("map"),
            _ => None,
        }
    }

    pub(crate) fn check_require(&mut self, require: &Require) {
        let capability = &require.capability;
        if &*capability.text == "memory" && require.scope.is_none() {
            let help = "name the memory: `require memory(\"notes\")`";
            self.refuse(capability.span, "`memory` needs a scope", help);
        }
        if &*capability.text != "secret" && !require.bound_to.is_empty() {
            let help = "give each host a `require net(…)` line of its own";
            self.refuse(capability.span, "only a `secret` can be bound to hosts with `for`", help);
        }
    }

    pub(crate) fn check_bound_host(&mut self, word: &Token) {
        if word.text(self.source) != "net" {
            let help = "write `for net(\"api.example.com\")`";
            self.refuse(word.span, "a secret can only be bound to `net` hosts", help);
        }
    }

    pub(crate) fn check_duration(&mut self, amount: &Token, unit: Option<&Token>) {
        // The lexer reads `2d` as one decimal number.
        let in_days = matches!(literal::number(amount.text(self.source)), Number::Decimal(_));
        match unit.map(|unit| unit.text(self.source)) {
            None if in_days => {}
            Some("s" | "m" | "h" | "d") if !in_days => {}
            _ => {
                let span = unit.unwrap_or(amount).span;
                self.refuse(span, "`within` needs a unit", "write `90s`, `5m`, `2h` or `1d`");
            }
        }
    }

    pub(crate) fn check_question_names<'t>(&mut self, names: impl Iterator<Item = &'t Token>) {
        let mut seen = HashSet::new();
        for name in names {
            let text = name.text(self.source);
            if !seen.insert(text) {
                let message = format!("the question `{}` is asked twice", excerpt(text));
                self.refuse(name.span, message, "give each question its own name");
            }
        }
    }

    pub(crate) fn refuse_second_rest(&mut self, dots: &Token) {
        let help = "one `...` takes all the items that the other patterns leave";
        self.refuse(dots.span, "a list pattern can have only one `...`", help);
    }

    pub(crate) fn refuse_branch_after_otherwise(&mut self, span: Span) {
        self.refuse(span, "`otherwise` must be the last branch of a `match`", "move this above it");
    }

    /// `end` is that of the block of `try`.
    pub(crate) fn refuse_missing_recover(&mut self, keyword: &Token, end: u32) {
        let rest = self.source.get(end as usize..).unwrap_or_default();
        let next = Lexer::new(rest).find(|t| !matches!(t.kind, Kind::LineBreak | Kind::Comment));
        // A line that was meant as the `recover` gets an error of its own, which says more.
        let was_attempted = next.is_some_and(|next| {
            matches!(next.text(rest), "recover" | "catch" | "except" | "finally")
        });
        let help = "add `recover problem` and a block, at the width of `try`";
        let error = SyntaxError::new(keyword.span, "`try` needs a `recover` block").help(help);
        if was_attempted {
            self.fallback.get_or_insert(error);
        } else {
            self.errors.push(error);
        }
    }
}
