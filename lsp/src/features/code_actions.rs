//! The rules' fixes, offered on the lines of their findings.
//!
//! Invariant: a fix that widens the ceiling says so in its title and is never preferred, since
//! editors apply a preferred fix without showing it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use synsema_bytecode::escape::visible;
use synsema_compiler::{Diagnostic, Fix, Safety};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, TextEdit, WorkspaceEdit,
};

use super::diagnostics;
use crate::workspace::Workspace;

pub(crate) fn code_actions(
    workspace: &Workspace,
    params: &CodeActionParams,
) -> Option<CodeActionResponse> {
    let wanted = params.context.only.as_ref();
    if wanted.is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return None;
    }
    let document = workspace.documents.get(&params.text_document.uri)?;
    let mut actions = Vec::<CodeAction>::new();
    for finding in workspace.check(&workspace.open_projects()) {
        let place = &finding.primary.place;
        let lines = workspace.encoding.range(&place.source, place.span);
        let is_here = Arc::ptr_eq(&place.source, &document.source)
            && lines.start.line <= params.range.end.line
            && params.range.start.line <= lines.end.line;
        if is_here {
            actions.extend(finding.fixes.iter().filter_map(|fix| action(workspace, &finding, fix)));
        }
    }
    // Calls side by side often lack the same grant.
    actions.dedup_by(|later, earlier| later.edit == earlier.edit);
    Some(actions.into_iter().map(Into::into).collect())
}

fn action(workspace: &Workspace, finding: &Diagnostic, fix: &Fix) -> Option<CodeAction> {
    let mut edits = BTreeMap::<_, Vec<_>>::new();
    for edit in &fix.edits {
        let location = workspace.location(&edit.place)?;
        edits
            .entry(location.uri)
            .or_default()
            .push(TextEdit::new(location.range, edit.text.clone()));
    }
    Some(CodeAction {
        title: title(finding, fix),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostics::convert(workspace, finding)]),
        edit: Some(WorkspaceEdit::new(edits.into_iter().collect())),
        is_preferred: Some(fix.safety == Safety::Safe),
        ..CodeAction::default()
    })
}

fn title(finding: &Diagnostic, fix: &Fix) -> String {
    let mut title = fix.title.clone();
    if let Some(initial) = title.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    let mut paths = fix.edits.iter().map(|edit| &*edit.place.path);
    let other_file = paths.find(|&path| path != &*finding.primary.place.path);
    if let Some(name) = other_file.and_then(|path| Path::new(path).file_name()) {
        title = format!("{title} in {}", name.display());
    }
    if fix.safety == Safety::Widens {
        title.push_str(" (widens the ceiling)");
    }
    visible(&title).into_owned()
}
