//! Statements that can never run.

use synsema_bytecode::catalog::Attribute;
use synsema_grammar::ast::{Block, ExprKind, Span, StmtId, StmtKind};

use super::Finding;
use super::walk::Walk;

rule! {
    /// Code after a `give`, `stop`, `raise` or `exit`, or after branches that all end in one.
    ///
    /// A reviewer may count on a check or a clean-up that never runs.
    ///
    /// The comment `-- allow(unreachable)` silences it, at the end of the line or alone above it.
    ///
    /// ```synsema,wrong
    /// task total(prices)
    ///     give sum(prices)
    ///     assert(length(prices) > 0)
    /// print(total([2, 3]))
    /// ```
    ///
    /// ```synsema,right
    /// task total(prices)
    ///     assert(length(prices) > 0)
    ///     give sum(prices)
    /// print(total([2, 3]))
    /// ```
    UNREACHABLE = "unreachable", program: Warning, tool: Warning
}

impl Walk<'_> {
    /// Judges the blocks of a statement whose own statements have all been followed.
    pub(super) fn follow_control(&mut self, id: StmtId) {
        let statement = &self.tree[id].kind;
        let mut all_leave = true;
        each_block(statement, |block| all_leave &= self.find_unreachable(block));
        let leaves = match statement {
            StmtKind::Give(_) | StmtKind::Stop(_) | StmtKind::Raise(_) => true,
            StmtKind::Expr(value) => match self.tree[*value].kind {
                ExprKind::Call { callee, .. } => {
                    self.builtin(callee).is_some_and(|it| it.has(Attribute::NeverReturns))
                }
                _ => false,
            },
            StmtKind::When { otherwise: Some(_), .. }
            | StmtKind::Match { otherwise: Some(_), .. }
            | StmtKind::Try { .. }
            | StmtKind::Sandbox { .. }
            | StmtKind::Traced { .. } => all_leave,
            _ => false,
        };
        if leaves {
            self.leaving.insert(id);
        }
    }

    /// Reports what follows the statement that leaves a block, and tells whether one does.
    pub(super) fn find_unreachable(&mut self, block: &[StmtId]) -> bool {
        let mut rest = block.iter().skip_while(|id| !self.leaving.contains(id));
        let Some(&last_to_run) = rest.next() else { return false };
        // These count where they stand, without being run.
        let mut dead = rest.map(|&id| &self.tree[id]).filter(|statement| {
            !matches!(statement.kind, StmtKind::Require(_) | StmtKind::Intent(_))
        });
        if let Some(first) = dead.next() {
            let span = Span { end: dead.last().unwrap_or(first).span.end, ..first.span };
            let finding = Finding::new(&UNREACHABLE, span, "this code never runs")
                .secondary(self.tree[last_to_run].span, "nothing runs after this")
                .help("remove it, or move it up");
            self.findings.push(finding);
        }
        true
    }
}

/// Visits the blocks directly under a statement that runs here.
pub(super) fn each_block<'a>(statement: &'a StmtKind, mut visit: impl FnMut(&'a Block)) {
    match statement {
        StmtKind::When { branches, otherwise } => {
            branches.iter().map(|(_, block)| block).chain(otherwise).for_each(visit);
        }
        StmtKind::Match { arms, otherwise, .. } => {
            arms.iter().map(|arm| &arm.body).chain(otherwise).for_each(visit);
        }
        StmtKind::Try { body, recover, .. } => [body, recover].into_iter().for_each(visit),
        StmtKind::Each { body, .. }
        | StmtKind::While { body, .. }
        | StmtKind::Sandbox { body, .. }
        | StmtKind::Traced { body, .. }
        | StmtKind::Test { body, .. } => visit(body),
        StmtKind::Task(task) => visit(&task.body),
        _ => {}
    }
}
