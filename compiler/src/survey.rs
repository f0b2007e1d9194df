//! What one walk over a file finds, kept so that its importers need not walk it again.

use synsema_grammar::ast::{ExprKind, Node, StmtId, StmtKind, Tree};

use crate::resolve::{Meaning, Resolution};

#[derive(Default)]
pub(crate) struct Survey {
    /// The `require` statements at any depth, each with whether it is at the top level.
    pub(crate) requires: Vec<(StmtId, bool)>,
    /// The `use` statements at any depth.
    pub(crate) uses: Vec<StmtId>,
    /// It holds an undefined name, or a construct or builtin that does not run here.
    pub(crate) has_unknown_code: bool,
}

impl Survey {
    pub(crate) fn of(tree: &Tree, resolution: &Resolution) -> Self {
        let mut survey = Self::default();
        for &top in &tree.body {
            for node in tree.descendants(Node::Stmt(top)) {
                match node {
                    Node::Stmt(id) => match tree[id].kind {
                        StmtKind::Require(_) => survey.requires.push((id, id == top)),
                        StmtKind::Use { .. } => survey.uses.push(id),
                        StmtKind::Elsewhere { .. } => survey.has_unknown_code = true,
                        _ => {}
                    },
                    Node::Expr(id) => {
                        survey.has_unknown_code |= matches!(tree[id].kind, ExprKind::Elsewhere(_))
                            || resolution.certain(id) == Some(Meaning::Unknown);
                    }
                }
            }
        }
        survey
    }
}
