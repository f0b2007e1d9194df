//! What the resolver notes on its way through a file, so that nothing need walk it again for these.

use synsema_grammar::ast::{StmtId, StmtKind};

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The `require` statements at any depth, each with whether it is at the top level.
    pub(crate) requires: Vec<(StmtId, bool)>,
    /// The `use` statements at any depth.
    pub(crate) uses: Vec<StmtId>,
    /// It holds an undefined name, or a construct or builtin that does not run here.
    pub(crate) has_unknown_code: bool,
}

impl Survey {
    pub(super) fn note(&mut self, id: StmtId, statement: &StmtKind, is_top_level: bool) {
        match statement {
            StmtKind::Require(_) => self.requires.push((id, is_top_level)),
            StmtKind::Use { .. } => self.uses.push(id),
            _ => {}
        }
    }
}
