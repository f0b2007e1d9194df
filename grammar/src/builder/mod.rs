//! What the grammar's actions call to make the tree.
//!
//! Invariant: a node goes into the arena after its children, and breaks no promise that `ast`
//! makes, even where `strict` has refused it.

mod elsewhere;
mod expressions;
mod statements;

pub(crate) use expressions::ListElement;
pub(crate) use statements::Branch;

use crate::SyntaxError;
use crate::ast::{Expr, ExprId, ExprKind, Name, Quoted, Span, Stmt, StmtId, StmtKind, Tree};
use crate::literal::{self, Escapes};
use crate::tokens::Token;

const USUAL_BYTES_PER_EXPRESSION: usize = 8;
const USUAL_BYTES_PER_STATEMENT: usize = 32;
/// A larger source may be mostly one text or comment.
const MAX_BYTES_FORESEEN: usize = 64 * 1024;

pub(crate) struct Builder<'source> {
    pub(crate) source: &'source str,
    pub(crate) tree: Tree,
    /// What `strict` has refused.
    pub(crate) errors: Vec<SyntaxError>,
    /// A refusal that is reported only if no other error explains it.
    pub(crate) fallback: Option<SyntaxError>,
}

/// How much a [`Builder`] held at some point.
#[derive(Clone, Copy)]
pub(crate) struct Checkpoint {
    exprs: usize,
    stmts: usize,
    errors: usize,
}

impl<'source> Builder<'source> {
    pub(crate) fn new(source: &'source str) -> Self {
        // Room for what ordinary code needs spares the arenas from being moved as they grow.
        let length = source.len().min(MAX_BYTES_FORESEEN);
        let exprs = Vec::with_capacity(length / USUAL_BYTES_PER_EXPRESSION);
        let stmts = Vec::with_capacity(length / USUAL_BYTES_PER_STATEMENT);
        let tree = Tree { body: Vec::new(), exprs, stmts };
        Self { source, tree, errors: Vec::new(), fallback: None }
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let Tree { exprs, stmts, .. } = &self.tree;
        Checkpoint { exprs: exprs.len(), stmts: stmts.len(), errors: self.errors.len() }
    }

    pub(crate) fn roll_back(&mut self, to: Checkpoint) {
        self.tree.exprs.truncate(to.exprs);
        self.tree.stmts.truncate(to.stmts);
        self.errors.truncate(to.errors);
    }

    pub(crate) fn expr(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        self.tree.exprs.push(Expr { kind, span: Span { start, end } });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    pub(crate) fn stmt(&mut self, keyword: &Token, kind: StmtKind, end: u32) -> StmtId {
        self.stmt_at(Span { start: keyword.span.start, end }, kind)
    }

    fn stmt_at(&mut self, span: Span, kind: StmtKind) -> StmtId {
        self.tree.stmts.push(Stmt { kind, span });
        StmtId(self.tree.stmts.len() as u32 - 1)
    }

    pub(crate) fn name(&self, token: &Token) -> Name {
        Name { text: token.text(self.source).into(), span: token.span }
    }

    pub(crate) fn quoted(&self, token: &Token) -> Quoted {
        let value = literal::unescape(self.inside_quotes(token.span), Escapes::Text);
        Quoted { value, span: token.span }
    }

    fn inside_quotes(&self, span: Span) -> &'source str {
        self.source.get(span.start as usize + 1..span.end as usize - 1).unwrap_or_default()
    }
}

pub(crate) fn push<T>(mut items: Vec<T>, item: T) -> Vec<T> {
    items.push(item);
    items
}
