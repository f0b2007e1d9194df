//! The builtins that exist only in a test, where something other than a test can reach them.

use super::unknown_name::UNKNOWN_NAME;
use crate::{Diagnostic, Project};

pub(super) fn find(project: &Project) -> impl Iterator<Item = Diagnostic> {
    project.effects().stray_fixtures.iter().map(|&(file, builtin, span)| {
        let message = format!("`{}` exists only in a test", builtin.entry().name);
        Diagnostic::new(&UNKNOWN_NAME, project.file(file).place(span), message)
            .help("move it into a `test` block, or into a task that only tests call")
    })
}
