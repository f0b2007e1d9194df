//! The findings of `synsema check` on the policies of the toolboxes that are being edited.

use std::collections::BTreeSet;
use std::path::Path;

use synsema_compiler::editor::ToolHeader;
use synsema_compiler::{Diagnostic, Project};
use synsema_toolbox::{PolicyCheck, Toolbox};

use crate::files::{self, BYTE_ORDER_MARK};
use crate::workspace::Workspace;

const POLICY_FILE: &str = "policy.toml";

pub(crate) fn is_policy(path: &Path) -> bool {
    path.ends_with(POLICY_FILE)
}

/// `projects` are those of the open documents.
pub(super) fn findings(workspace: &Workspace, projects: &[Project]) -> Vec<Diagnostic> {
    let options = workspace.check_options();
    let tools = projects.iter().filter(|project| ToolHeader::of(project, &options).is_some());
    let mut files: Vec<_> = tools.map(|tool| workspace.base.join(tool.entry().path())).collect();
    // Other programs have files of that name too, and an editor may send them all.
    let policies = workspace.policies.values().map(|policy| policy.path.clone());
    files.extend(policies.filter(|path| path.with_file_name("").ends_with(Toolbox::FOLDER)));

    let mut findings = Vec::new();
    for folder in files.iter().filter_map(|file| file.parent()).collect::<BTreeSet<_>>() {
        let Ok(toolbox) = Toolbox::open(folder) else { continue };
        let text = shown_text(workspace, &folder.join(POLICY_FILE));
        let check = PolicyCheck {
            shown_folder: workspace.name_of(folder),
            unsaved: text.as_deref(),
            baseline: None,
        };
        findings.extend(toolbox.check_policy(&check));
    }
    findings
}

/// The policy as the editor shows it, so that spans are the editor's ranges.
fn shown_text(workspace: &Workspace, path: &Path) -> Option<Vec<u8>> {
    if let Some(open) = workspace.policies.values().find(|policy| policy.path == path) {
        return Some(open.source.text().into());
    }
    let bytes = files::read(path).ok()?;
    Some(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).to_vec())
}
