//! Definitions that nothing reads.

use synsema_grammar::ast::StmtKind;

use super::Finding;
use super::walk::Walk;
use crate::Safety;
use crate::resolve::{VariableId, bound_name};

rule! {
    /// A variable, task, type or module that nothing reads and that is not exported.
    ///
    /// A reviewer has to read it all the same, and it often marks a misspelling or a forgotten
    /// step. Parameters, the variables of loops and patterns, and names that start with `_` are
    /// never reported.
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
        for (id, variable) in self.names.variables() {
            let is_wanted = variable.is_exported || variable.name.starts_with('_');
            if !is_wanted && !self.last_reads.contains_key(&id) {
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
