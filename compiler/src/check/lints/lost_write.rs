//! Changes to a loop's copy of an item.

use synsema_grammar::ast::{ExprId, ExprKind, Span};

use super::Finding;
use super::walk::Walk;
use crate::resolve::{Meaning, VariableId};

rule! {
    /// A `set` on the variable of an `each`, which nothing reads afterwards.
    ///
    /// Lists and maps are values, so the variable is a copy and the collection stays as it was.
    ///
    /// The comment `-- allow(lost-write)` silences it, at the end of the line or alone above it.
    ///
    /// ```synsema,wrong
    /// let orders be [{"paid": false}]
    /// each order in orders
    ///     set order.paid to true
    /// print(orders)
    /// ```
    ///
    /// ```synsema,right
    /// let orders be [{"paid": false}]
    /// each i in range(length(orders))
    ///     set orders[i].paid to true
    /// print(orders)
    /// ```
    LOST_WRITE = "lost-write", program: Warning, tool: Warning
}

pub(super) struct Loop {
    /// The variable of an `each`.
    pub(super) item: Option<VariableId>,
    /// Where the code that runs on every turn starts.
    pub(super) repeats_from: u32,
}

/// A `set` on the variable of an `each`.
pub(super) struct Write {
    item: VariableId,
    target: Span,
    /// A read from here on may see it.
    seen_from: u32,
}

impl Walk<'_> {
    pub(super) fn note_write(&mut self, target: ExprId, statement: Span) {
        let mut root = target;
        while let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } =
            self.tree[root].kind
        {
            root = object;
        }
        self.around.changed = Some(root);
        let Some(Meaning::Variable(item)) = self.names.certain(root) else { return };
        let mut loops = self.loops.iter().skip_while(|open| open.item != Some(item));
        // A closure may read it at any time.
        if loops.next().is_some() && !self.names[item].is_captured {
            let seen_from = loops.next().map_or(statement.end, |inner| inner.repeats_from);
            self.writes.push(Write { item, target: self.tree[target].span, seen_from });
        }
    }

    pub(super) fn find_lost_writes(&mut self) {
        for Write { item, target, seen_from } in &self.writes {
            if self.last_read(*item).is_none_or(|read| read < *seen_from) {
                let name = &self.names[*item].name;
                let message = format!("this changes only `{name}`, the loop's copy of the item");
                let help = "set the item through its collection, as in `set items[i] to …`";
                self.findings.push(Finding::new(&LOST_WRITE, *target, message).help(help));
            }
        }
    }
}
