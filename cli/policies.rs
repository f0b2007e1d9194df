//! Finding the toolboxes that hold checked files, and checking their policies.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};

use synsema_compiler::{CheckOptions, Diagnostic};
use synsema_toolbox::{PolicyBaseline, PolicyCheck, Toolbox};

use crate::survey::CheckedFile;

/// Whether a path that was named on the command line is a policy, and not a source.
pub(crate) fn is_policy(path: &Path) -> bool {
    path.ends_with("policy.toml") && path.is_file()
}

/// `named` are policies that were named themselves.
pub(crate) fn check(
    files: &[CheckedFile],
    named: &[PathBuf],
    options: &CheckOptions,
    baseline: Option<&PolicyBaseline>,
) -> Vec<Diagnostic> {
    let mut holders: Vec<_> = files.iter().filter_map(toolbox_of).collect();
    holders.dedup();
    let folders = holders.into_iter().chain(named.iter().map(|policy| policy.with_file_name("")));

    // A toolbox is checked once, under the first name that led to it.
    let mut toolboxes = BTreeMap::new();
    for shown_folder in folders {
        if let Ok(toolbox) = Toolbox::open(&Path::new(".").join(&shown_folder)) {
            toolboxes.entry(toolbox.root().to_owned()).or_insert((toolbox, shown_folder));
        }
    }

    let mut findings = Vec::new();
    for (toolbox, shown_folder) in toolboxes.values() {
        findings.extend(toolbox.check_policy(&PolicyCheck {
            shown_folder,
            unsaved: None,
            baseline,
        }));
    }
    findings.retain(|finding| !options.allows(finding.rule));
    findings
}

/// A file may lie at any depth in a project's tools folder. Any other folder is a toolbox if it holds a tool.
fn toolbox_of(file: &CheckedFile) -> Option<PathBuf> {
    let path = file.path;
    let usual = |path: &Path| {
        path.ancestors().find(|folder| folder.ends_with(Toolbox::FOLDER)).map(Path::to_owned)
    };
    if let Some(folder) = usual(path) {
        return Some(folder);
    }
    if file.is_tool {
        return path.parent().map(Path::to_owned);
    }
    usual(&path::absolute(path).ok()?)
}
