//! The syntax tree.
//!
//! Invariant: nodes live in two flat arenas and refer to each other by id, so dropping a deep tree
//! never recurses and a later pass can keep its facts in a plain vector. No path from the top level
//! to a leaf is longer than [`MAX_TREE_DEPTH`].

mod expr;
mod stmt;
mod walk;

use std::ops::{Index, Range};

pub use expr::*;
pub use stmt::*;
pub use walk::Node;

/// The longest path through statements, expressions and patterns that a parsed file may hold.
pub const MAX_TREE_DEPTH: usize = 8192;

/// A range of bytes in the source exactly as it was given, byte order mark included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span as a range for slicing the source.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A word in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// The word as written.
    pub text: Box<str>,
    /// Where it stands.
    pub span: Span,
}

/// A quoted text in a place that takes no other expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Quoted {
    /// The text with its escapes worked out.
    pub value: Box<str>,
    /// Where it stands, quotes included.
    pub span: Span,
}

/// Names an expression of one [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub(crate) u32);

/// Names a statement of one [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StmtId(pub(crate) u32);

impl ExprId {
    /// A dense index below [`Tree::expr_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl StmtId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Statements that run in order.
pub type Block = Vec<StmtId>;

/// One parsed file. Statements that did not parse are left out.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The top-level statements.
    pub body: Block,
    pub(crate) exprs: Vec<Expr>,
    pub(crate) stmts: Vec<Stmt>,
}

impl Tree {
    /// The size of a table indexed by [`ExprId::index`].
    pub fn expr_count(&self) -> usize {
        self.exprs.len()
    }
}

#[expect(clippy::indexing_slicing, reason = "only this tree's parser hands out its ids")]
impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

#[expect(clippy::indexing_slicing, reason = "only this tree's parser hands out its ids")]
impl Index<StmtId> for Tree {
    type Output = Stmt;

    fn index(&self, id: StmtId) -> &Stmt {
        &self.stmts[id.index()]
    }
}
