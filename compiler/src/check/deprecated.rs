//! Old names of builtins.

use foldhash::HashSet;

use crate::{Diagnostic, Project};

rule! {
    /// A builtin called by its old name.
    ///
    /// It still works, but each run writes a notice to standard error, which a host may pass on to
    /// the model. The help of the old name says how the new one differs.
    DEPRECATED = "deprecated", program: Warning, tool: Warning
}

impl Project {
    /// A warning at the first use of each old name in each file.
    pub fn deprecations(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for file in self.files() {
            let mut seen = HashSet::default();
            for (name, builtin) in file.resolution().builtin_uses(file.tree()) {
                let entry = builtin.entry();
                if let Some(new_name) = entry.replaced_by
                    && seen.insert(builtin)
                {
                    let message = format!("`{}` is deprecated; use `{new_name}`", entry.name);
                    let place = file.place(file.tree()[name].span);
                    warnings.push(Diagnostic::new(&DEPRECATED, place, message));
                }
            }
        }
        warnings
    }
}
