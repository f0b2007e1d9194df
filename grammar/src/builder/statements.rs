//! Statements that take more than a line to make.

use super::Builder;
use crate::ast::{
    Arm, Block, ExprId, Name, Parameter, Pattern, Require, Span, Stmt, StmtId, StmtKind, Task,
    Variant,
};
use crate::tokens::Token;

/// A branch of a `match`; that of `otherwise` has no pattern.
pub(crate) struct Branch {
    pub(crate) pattern: Option<Box<Pattern>>,
    pub(crate) guard: Option<ExprId>,
    pub(crate) body: Block,
    pub(crate) span: Span,
}

impl Builder<'_> {
    pub(crate) fn expression_statement(&mut self, start: u32, value: ExprId, end: u32) -> StmtId {
        self.check_expression_statement(start, value);
        self.stmt_at(Span { start, end }, StmtKind::Expr(value))
    }

    pub(crate) fn set(
        &mut self,
        keyword: &Token,
        target: ExprId,
        value: ExprId,
        end: u32,
    ) -> StmtId {
        let kind = match self.check_target(target) {
            true => StmtKind::Set { target, value },
            false => StmtKind::Expr(value),
        };
        self.stmt(keyword, kind, end)
    }

    pub(crate) fn export(&mut self, keyword: &Token, id: StmtId) -> StmtId {
        if let Some(Stmt { kind, span }) = self.tree.stmts.get_mut(id.index()) {
            span.start = keyword.span.start;
            match kind {
                StmtKind::Task(task) => task.exported = true,
                StmtKind::Let { exported, .. }
                | StmtKind::Type { exported, .. }
                | StmtKind::Enum { exported, .. }
                | StmtKind::Elsewhere { exported, .. } => *exported = true,
                _ => {}
            }
        }
        id
    }

    pub(crate) fn match_(
        &mut self,
        keyword: &Token,
        subject: ExprId,
        branches: impl IntoIterator<Item = Box<Branch>>,
        end: u32,
    ) -> StmtId {
        let mut arms = Vec::new();
        let mut otherwise = None;
        for branch in branches {
            let Branch { pattern, guard, body, span } = *branch;
            match pattern {
                _ if otherwise.is_some() => self.refuse_branch_after_otherwise(span),
                Some(pattern) => arms.push(Arm { pattern: *pattern, guard, body, span }),
                None => otherwise = Some(body),
            }
        }
        self.stmt(keyword, StmtKind::Match { subject, arms, otherwise }, end)
    }

    pub(crate) fn try_without_recover(&mut self, keyword: &Token, body: Block, end: u32) -> StmtId {
        self.refuse_missing_recover(keyword, end);
        let recover_span = Span { start: end, end };
        self.stmt(keyword, StmtKind::Try { body, recover_span, name: None, recover: vec![] }, end)
    }

    pub(crate) fn task(
        &mut self,
        keyword: &Token,
        name: &Token,
        parameters: impl IntoIterator<Item = Box<Parameter>>,
        body: Block,
        end: u32,
    ) -> StmtId {
        let parameters = parameters.into_iter().map(|parameter| *parameter).collect();
        let task = Task { name: self.name(name), parameters, body, exported: false };
        self.stmt(keyword, StmtKind::Task(Box::new(task)), end)
    }

    pub(crate) fn parameter(
        &mut self,
        name: &Token,
        declared_type: Option<&Token>,
        default: Option<ExprId>,
    ) -> Box<Parameter> {
        let declared_type = declared_type.filter(|&word| self.check_parameter_type(word, default));
        let declared_type = declared_type.map(|word| self.name(word));
        Box::new(Parameter { name: self.name(name), declared_type, default })
    }

    pub(crate) fn type_(
        &mut self,
        keyword: &Token,
        name: &Token,
        fields: Vec<(&Token, &Token)>,
        end: u32,
    ) -> StmtId {
        let fields = fields.into_iter().map(|(field, of)| (self.name(field), self.name(of)));
        let kind =
            StmtKind::Type { name: self.name(name), fields: fields.collect(), exported: false };
        self.stmt(keyword, kind, end)
    }

    pub(crate) fn enum_(
        &mut self,
        keyword: &Token,
        name: &Token,
        variants: impl IntoIterator<Item = Box<Variant>>,
        end: u32,
    ) -> StmtId {
        let variants = variants.into_iter().map(|variant| *variant).collect();
        self.stmt(keyword, StmtKind::Enum { name: self.name(name), variants, exported: false }, end)
    }

    pub(crate) fn require(
        &mut self,
        keyword: &Token,
        capability: Name,
        scope: Option<ExprId>,
        bound_to: Vec<ExprId>,
        end: u32,
    ) -> StmtId {
        let require = Require { capability, scope, bound_to };
        self.check_require(&require);
        self.stmt(keyword, StmtKind::Require(Box::new(require)), end)
    }

    /// `first`, or `first.second`, as one name.
    pub(crate) fn dotted_name(&self, first: &Token, second: Option<&Token>) -> Name {
        let Some(second) = second else { return self.name(first) };
        let text = format!("{}.{}", first.text(self.source), second.text(self.source));
        Name { text: text.into(), span: Span { start: first.span.start, end: second.span.end } }
    }
}
