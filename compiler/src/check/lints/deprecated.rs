//! Old names of builtins, and old ways to call them.

use foldhash::HashSet;
use synsema_bytecode::catalog::{Attribute, Builtin, HttpBuiltin};
use synsema_grammar::ast::{Argument, ExprKind, Span, Tree};

use super::Finding;
use crate::{Diagnostic, Project, Safety};

rule! {
    /// A builtin called by its old name, or a request whose options are given in an old way.
    ///
    /// It still works, but with an old name each run writes a notice to standard error, which a
    /// host may pass on to the model. `--fix` renames those that differ in nothing else.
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

/// How many of a request's optional arguments a reader can tell apart by position.
const MAX_OPTIONS_BY_POSITION: usize = 2;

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

/// A request with options by position that belong in a map or after their names.
pub(super) fn call(tree: &Tree, builtin: Builtin, arguments: &[Argument]) -> Option<Finding> {
    let Builtin::Http(request) = builtin else { return None };
    let by_position = |position: usize| {
        arguments.get(position).filter(|it| it.name.is_none()).map(|it| &tree[it.value])
    };
    if request == HttpBuiltin::Fetch {
        let method = by_position(1).filter(|it| matches!(it.kind, ExprKind::Text(_)))?;
        let finding = Finding::new(&DEPRECATED, method.span, "`fetch(url, method)` is deprecated");
        return Some(finding.help("give a map of options, as in `{\"method\": \"POST\"}`"));
    }
    let position = usize::from(builtin.entry().arity.least) + MAX_OPTIONS_BY_POSITION;
    let span = by_position(position)?.span;
    let name = builtin.entry().parameters().nth(position)?.name;
    let message = format!("giving `{name}` by position is deprecated");
    Some(Finding::new(&DEPRECATED, span, message).help(format!("write `{name} = …`")))
}
