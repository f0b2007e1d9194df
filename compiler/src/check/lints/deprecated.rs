//! Old names of builtins, and old ways to call them.

use foldhash::HashSet;
use synsema_bytecode::catalog::{Attribute, Builtin};
use synsema_grammar::ast::Span;

use super::Finding;
use crate::{Diagnostic, Project, Safety};

rule! {
    /// A builtin called by its old name, or a request whose options are given in an old way.
    ///
    /// It still works, but with an old name each run of a file writes a notice to standard error.
    /// `--fix` renames those that differ in nothing else, and rewrites a request's options.
    ///
    /// The comment `-- allow(deprecated)` silences it, at the end of the line or alone above it.
    ///
    /// ```synsema,wrong
    /// print(replace_text("rye loaf", "rye", "spelt"))
    /// ```
    ///
    /// ```synsema,right
    /// print(replace("rye loaf", "rye", "spelt"))
    /// ```
    DEPRECATED = "deprecated", program: Warning, tool: Warning
}

impl Project {
    /// A warning at the first use of each old name in each file.
    pub fn deprecations(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for file in self.files() {
            let mut seen = HashSet::default();
            for (name, builtin) in file.resolution().builtin_uses(file.tree()) {
                if let Some(new_name) = builtin.entry().replaced_by
                    && seen.insert(builtin)
                {
                    warnings
                        .push(old_name(builtin, new_name, file.tree()[name].span).in_file(file));
                }
            }
        }
        warnings
    }
}

/// `is_taken` tells whether the file gives a name a meaning of its own.
pub(super) fn name(
    builtin: Builtin,
    span: Span,
    is_taken: impl FnOnce(&str) -> bool,
) -> Option<Finding> {
    let new_name = builtin.entry().replaced_by?;
    let finding = old_name(builtin, new_name, span);
    Some(if is_taken(new_name) {
        finding.help(format!("first rename this file's own `{new_name}`"))
    } else if builtin.has(Attribute::OnlyRenamed) {
        finding.rewrite(Safety::Safe, new_name)
    } else {
        finding
            .help(format!("`{new_name}` gives its result in another form, so check what uses it"))
            .rewrite(Safety::Guess, new_name)
    })
}

fn old_name(builtin: Builtin, new_name: &str, span: Span) -> Finding {
    let message = format!("`{}` is deprecated; use `{new_name}`", builtin.entry().name);
    Finding::new(&DEPRECATED, span, message)
}
