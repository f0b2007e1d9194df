//! Definitions that nothing reads.

use foldhash::HashSet;
use synsema_grammar::ast::{StmtId, StmtKind};

use super::Finding;
use super::walk::Walk;
use crate::resolve::{VariableId, bound_name};
use crate::{Safety, SourceFile};

rule! {
    /// A variable, task, type or module that nothing reads and that is not exported.
    ///
    /// A reviewer has to read it all the same, and it often marks a misspelling or a forgotten
    /// step. Parameters, the variables of loops and patterns, and names that start with `_` are
    /// never reported. A type that a `@param` or `@gives` tag names counts as read.
    ///
    /// The comment `-- allow(unused-name)` silences it, at the end of the line or alone above it.
    ///
    /// ```synsema,wrong
    /// let price be 4
    /// let discounted be price - 1
    /// print(price)
    /// ```
    ///
    /// ```synsema,right
    /// let price be 4
    /// let discounted be price - 1
    /// print(discounted)
    /// ```
    UNUSED_NAME = "unused-name", program: Warning, tool: Warning
}

impl Walk<'_> {
    pub(super) fn find_unused_names(&mut self) {
        let in_schemas = used_by_schemas(self.source);
        for (id, variable) in self.names.variables() {
            let is_wanted = variable.is_exported
                || variable.name.starts_with('_')
                || variable.definition.is_some_and(|it| in_schemas.contains(&it));
            if !is_wanted && self.last_read(id).is_none() {
                let finding = self.unused(id);
                self.findings.extend(finding);
            }
        }
    }

    fn unused(&mut self, variable: VariableId) -> Option<Finding> {
        // An agent is spawned by its label, which is no read.
        let definition =
            self.definition(variable).filter(|it| !matches!(it, StmtKind::Elsewhere { .. }))?;
        let (name, _) = bound_name(definition)?;
        let marked = format!("_{}", name.text);
        let finding =
            Finding::new(&UNUSED_NAME, name.span, format!("`{}` is never used", name.text))
                .help(format!("remove it, or call it `{marked}` if it is there on purpose"));
        // Another binding or a `set` would keep the old name.
        let can_rename = !self.names[variable].is_rebound && !self.binds(&marked);
        Some(if can_rename { finding.rewrite(Safety::Guess, &marked) } else { finding })
    }
}

/// The `type` and `use` statements that a schema may need: those that a tag names, the exported
/// types, which another file's tag can name, and the types of all their fields.
fn used_by_schemas(source: &SourceFile) -> HashSet<StmtId> {
    let tree = source.tree();
    let scope = source.type_scope();
    let is_exported = |&id: &StmtId| matches!(tree[id].kind, StmtKind::Type { exported: true, .. });
    let mut pending: Vec<_> = tree.body.iter().copied().filter(is_exported).collect();
    let tags = source.tagged_tasks().iter().flat_map(|task| &task.tags);
    for written in tags.filter_map(|tag| tag.type_name()) {
        pending.extend(match &written.module {
            Some(alias) => scope.module_named(&alias.text),
            None => scope.type_named(&written.name.text),
        });
    }

    let mut used = HashSet::default();
    while let Some(id) = pending.pop() {
        if used.insert(id)
            && let StmtKind::Type { fields, .. } = &tree[id].kind
        {
            pending.extend(fields.iter().filter_map(|(_, ty)| scope.type_named(&ty.text)));
        }
    }
    used
}
