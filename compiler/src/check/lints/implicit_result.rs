//! Values that reach the model without a `give`.

use synsema_grammar::ast::{Stmt, StmtId, StmtKind, Task, Tree};

use super::Finding;
use super::unreachable::each_block;

rule! {
    /// A tool whose task ends on a `let` or a `set`.
    ///
    /// A task without `give` gives the value of its last statement, so the model reads whatever was
    /// stored there, such as a whole response or a customer's record.
    ///
    /// The comment `-- allow(implicit-result)` silences it, at the end of the line or alone above
    /// it.
    ///
    /// ```synsema,wrong
    /// intent: "Checks that an order is valid JSON."
    /// export task main(order)
    ///     let parsed be json_decode(order)
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Checks that an order is valid JSON."
    /// export task main(order)
    ///     json_decode(order)
    ///     give "valid"
    /// ```
    IMPLICIT_RESULT = "implicit-result", program: Warning, tool: Warning
}

pub(super) fn find<'a>(tree: &'a Tree, task: &'a Task) -> impl Iterator<Item = Finding> {
    final_statements(tree, &task.body).filter_map(|statement| {
        let keyword = match statement.kind {
            StmtKind::Let { .. } => "let",
            StmtKind::Set { .. } => "set",
            _ => return None,
        };
        let message = format!("the tool ends on this `{keyword}`, so the model reads its value");
        let finding = Finding::new(&IMPLICIT_RESULT, statement.span, message);
        Some(finding.help("end with `give` and what the model should read"))
    })
}

/// The statements whose value can become that of a block.
pub(super) fn final_statements<'a>(
    tree: &'a Tree,
    block: &[StmtId],
) -> impl Iterator<Item = &'a Stmt> + use<'a> {
    let mut first = block.last().copied();
    let mut pending = Vec::new();
    std::iter::from_fn(move || {
        let statement = &tree[first.take().or_else(|| pending.pop())?];
        if !matches!(statement.kind, StmtKind::Task(_) | StmtKind::Test { .. }) {
            each_block(&statement.kind, |inner| pending.extend(inner.last()));
        }
        Some(statement)
    })
}
