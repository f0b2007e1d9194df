//! A half-typed line, mended so that the resolver can say what a name on it means.

use synsema_grammar::ast::{ExprId, Node};
use synsema_grammar::{Cursor, TypedName};

use crate::{Project, SourceFile};

/// A project like this one in which `name`, ending in `word`, parses, and its expression there.
pub(super) fn mend(
    project: &Project,
    cursor: &Cursor<'_>,
    name: &TypedName<'_>,
    word: &str,
) -> Option<(Project, ExprId)> {
    cursor.mendings(name, word).find_map(|(text, span)| {
        let source = SourceFile::new(text.into_bytes());
        let tree = source.tree();
        let top = source.top_level_around(span)?;
        let expression = tree.descendants(Node::Stmt(top)).find_map(|node| match node {
            Node::Expr(id) if tree[id].span == span => Some(id),
            _ => None,
        })?;
        Some((project.with_entry(source), expression))
    })
}
