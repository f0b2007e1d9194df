//! Renaming, in every file of the editor's folders. A refusal is an error whose message says why.

use std::collections::HashMap;

use synsema_bytecode::escape::visible;
use synsema_compiler::editor::{self, RenameRefusal};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{
    OneOf, PrepareRenameResponse, RenameOptions, RenameParams, TextDocumentPositionParams,
    TextEdit, WorkspaceEdit,
};

use crate::workspace::Workspace;

/// The protocol allows options only for an editor that can ask before it renames.
pub(crate) fn options(workspace: &Workspace) -> OneOf<bool, RenameOptions> {
    let client = workspace.client.text_document.as_ref().and_then(|it| it.rename.as_ref());
    match client.and_then(|it| it.prepare_support) {
        Some(true) => OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        }),
        _ => OneOf::Left(true),
    }
}

pub(crate) fn prepare(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>> {
    let Some((project, offset)) = workspace.cursor(at) else { return Ok(None) };
    let name = editor::renamable(&project, offset).map_err(refused)?;
    Ok(Some(PrepareRenameResponse::Range(workspace.encoding.range(project.entry().source(), name))))
}

pub(crate) fn rename(
    workspace: &Workspace,
    params: &RenameParams,
) -> Result<Option<WorkspaceEdit>> {
    let Some((project, offset)) = workspace.cursor(&params.text_document_position) else {
        return Ok(None);
    };
    let edits = editor::rename(&project, offset, &params.new_name, &workspace.all_projects());
    let mut changes = HashMap::<_, Vec<_>>::new();
    for edit in edits.map_err(refused)? {
        // Half a rename would break the program, so a file that has no URI stops all of it.
        let at = workspace.location(&edit.place).ok_or_else(Error::internal_error)?;
        changes.entry(at.uri).or_default().push(TextEdit::new(at.range, edit.text));
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

fn refused(refusal: RenameRefusal) -> Error {
    Error::invalid_params(visible(&refusal.to_string()).to_string())
}
