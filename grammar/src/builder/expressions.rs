//! Expressions and patterns that take more than a line to make.

use super::Builder;
use crate::ast::{
    Argument, Expr, ExprId, ExprKind, Pattern, Quoted, Rest, Span, StmtId, TemplatePart,
};
use crate::line_ends;
use crate::literal::{self, Escapes};
use crate::tokens::Token;

/// One item of a list pattern.
pub(crate) enum ListElement<'t> {
    Pattern(Box<Pattern>),
    /// The dots, and the name after them.
    Rest(&'t Token, Option<&'t Token>),
}

impl Builder<'_> {
    pub(crate) fn leaf(&mut self, token: &Token, kind: ExprKind) -> ExprId {
        self.expr(token.span.start, kind, token.span.end)
    }

    pub(crate) fn variable(&mut self, token: &Token) -> ExprId {
        self.leaf(token, ExprKind::Name(token.text(self.source).into()))
    }

    pub(crate) fn number(&mut self, token: &Token) -> ExprId {
        self.leaf(token, ExprKind::Number(literal::number(token.text(self.source))))
    }

    pub(crate) fn text(&mut self, token: &Token) -> ExprId {
        self.leaf(token, ExprKind::Text(self.quoted(token).value))
    }

    pub(crate) fn template_text(&self, token: &Token) -> TemplatePart {
        // Before the escapes, so that a written `\r` stays a carriage return.
        let text = line_ends::normalize(token.text(self.source));
        TemplatePart::Text(literal::unescape(&text, Escapes::Template))
    }

    /// A template as a label, with its holes left as text.
    pub(crate) fn as_written(&self, template: ExprId) -> Quoted {
        let span = self.tree[template].span;
        Quoted { value: line_ends::normalize(self.inside_quotes(span)).into(), span }
    }

    pub(crate) fn block_value(&mut self, block: StmtId) -> ExprId {
        let span = self.tree[block].span;
        self.expr(span.start, ExprKind::Block(block), span.end)
    }

    /// `value |> step`. A step that is written as a call takes `value` as its first argument.
    pub(crate) fn pipe(&mut self, start: u32, value: ExprId, step: ExprId, end: u32) -> ExprId {
        let first = Argument { name: None, value };
        match self.tree.exprs.get_mut(step.index()) {
            Some(Expr { kind: ExprKind::Call { arguments, piped: piped @ false, .. }, span }) => {
                arguments.insert(0, first);
                *piped = true;
                *span = Span { start, end };
                step
            }
            _ => {
                let call = ExprKind::Call { callee: step, arguments: vec![first], piped: true };
                self.expr(start, call, end)
            }
        }
    }

    pub(crate) fn list_pattern(
        &mut self,
        open: &Token,
        elements: Vec<ListElement>,
        close: &Token,
    ) -> Box<Pattern> {
        let mut before = Vec::new();
        let mut rest = None;
        let mut after = Vec::new();
        for element in elements {
            match element {
                ListElement::Pattern(pattern) if rest.is_none() => before.push(*pattern),
                ListElement::Pattern(pattern) => after.push(*pattern),
                ListElement::Rest(dots, _) if rest.is_some() => self.refuse_second_rest(dots),
                ListElement::Rest(_, name) => {
                    rest = Some(Rest { name: name.map(|name| self.name(name)) });
                }
            }
        }
        let span = Span { start: open.span.start, end: close.span.end };
        Box::new(Pattern::List { before, rest, after, span })
    }

    pub(crate) fn map_pattern(
        &self,
        open: &Token,
        entries: Vec<(&Token, Option<Box<Pattern>>)>,
        close: &Token,
    ) -> Box<Pattern> {
        let entries = entries.into_iter().map(|(key, value)| (self.name(key), value.map(|v| *v)));
        let span = Span { start: open.span.start, end: close.span.end };
        Box::new(Pattern::Map { entries: entries.collect(), span })
    }
}
