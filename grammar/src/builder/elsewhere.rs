//! The constructs that parse and do not run, each put together part by part.

use super::Builder;
use crate::ast::{Block, Elsewhere, ExprId, ExprKind, Name, Quoted, Span, StmtId, StmtKind};
use crate::tokens::{Token, words};

/// A question of a `judge` block: its name, its text and its options.
type Question<'t> = (&'t Token, (ExprId, Option<ExprId>));

impl Builder<'_> {
    pub(crate) fn construct(&self, keyword: &Token) -> Box<Elsewhere> {
        Box::new(Elsewhere {
            keyword: words::spelling(keyword.text(self.source)),
            keyword_span: keyword.span,
            binds: None,
            label: None,
            words: Vec::new(),
            operands: Vec::new(),
            body: Vec::new(),
        })
    }

    /// `construct` as an expression.
    pub(crate) fn form(&mut self, construct: Box<Elsewhere>, end: u32) -> ExprId {
        self.expr(construct.keyword_span.start, ExprKind::Elsewhere(construct), end)
    }

    pub(crate) fn form_statement(&mut self, form: ExprId) -> StmtId {
        self.stmt_at(self.tree[form].span, StmtKind::Expr(form))
    }

    /// `construct` as a statement.
    pub(crate) fn clause(&mut self, construct: Box<Elsewhere>, end: u32) -> StmtId {
        self.check_clause(&construct);
        let span = Span { start: construct.keyword_span.start, end };
        self.stmt_at(span, StmtKind::Elsewhere { construct, exported: false })
    }

    pub(crate) fn judge(
        &mut self,
        keyword: &Token,
        subject: ExprId,
        questions: Vec<Question>,
        end: u32,
    ) -> ExprId {
        self.check_question_names(questions.iter().map(|&(name, _)| name));
        let operands = questions.into_iter().flat_map(|(_, (text, options))| [Some(text), options]);
        self.form(self.construct(keyword).operands([subject]).operands(operands.flatten()), end)
    }

    pub(crate) fn name_as_label(&self, name: &Token) -> Quoted {
        Quoted { value: name.text(self.source).into(), span: name.span }
    }
}

impl Elsewhere {
    pub(crate) fn operands(
        mut self: Box<Self>,
        more: impl IntoIterator<Item = ExprId>,
    ) -> Box<Self> {
        self.operands.extend(more);
        self
    }

    pub(crate) fn pairs(
        mut self: Box<Self>,
        pairs: impl IntoIterator<Item = (Name, ExprId)>,
    ) -> Box<Self> {
        for (word, operand) in pairs {
            self.words.push(word);
            self.operands.push(operand);
        }
        self
    }

    pub(crate) fn word(mut self: Box<Self>, word: Name) -> Box<Self> {
        self.words.push(word);
        self
    }

    pub(crate) fn binds(mut self: Box<Self>, name: Option<Name>) -> Box<Self> {
        self.binds = name;
        self
    }

    pub(crate) fn label(mut self: Box<Self>, label: Option<Quoted>) -> Box<Self> {
        self.label = label;
        self
    }

    pub(crate) fn body(mut self: Box<Self>, body: Block) -> Box<Self> {
        self.body = body;
        self
    }
}
