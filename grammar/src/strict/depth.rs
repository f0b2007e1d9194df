//! Holds the tree to [`MAX_TREE_DEPTH`]. A chain of operators deepens it without any bracket.

use crate::SyntaxError;
use crate::ast::{MAX_TREE_DEPTH, Node, StmtId, Tree};
use crate::tokens::MAX_NESTING;

/// The walk does not see patterns, so they are left room to nest as far as brackets can.
const MAX_NODE_DEPTH: usize = MAX_TREE_DEPTH - MAX_NESTING - 1;

/// Whether `tokens` tokens are enough to nest too deep. Each level takes at least one.
pub(crate) fn is_at_risk(tokens: usize) -> bool {
    tokens > MAX_NODE_DEPTH
}

pub(crate) fn check(tree: &Tree, statement: StmtId) -> Result<(), SyntaxError> {
    let mut pending = vec![(Node::Stmt(statement), 1)];
    while let Some((node, depth)) = pending.pop() {
        if depth > MAX_NODE_DEPTH {
            let span = match node {
                Node::Stmt(id) => tree[id].span,
                Node::Expr(id) => tree[id].span,
            };
            let message = format!("this expression nests deeper than {MAX_NODE_DEPTH} levels");
            return Err(SyntaxError::new(span, message).help("give its parts names with `let`"));
        }
        tree.children(node, |child| pending.push((child, depth + 1)));
    }
    Ok(())
}
