//! From a name to its definition, and to the other places that name the same thing.

use synsema_compiler::editor::{self, Occurrence, Role};
use tower_lsp::lsp_types::{
    DocumentHighlight, DocumentHighlightKind, GotoDefinitionResponse, Location, ReferenceParams,
    TextDocumentPositionParams,
};

use crate::workspace::Workspace;

pub(crate) fn definition(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<GotoDefinitionResponse> {
    let (project, offset) = workspace.cursor(at)?;
    workspace.location(&editor::definition(&project, offset)?).map(Into::into)
}

pub(crate) fn references(workspace: &Workspace, params: &ReferenceParams) -> Option<Vec<Location>> {
    let (project, offset) = workspace.cursor(&params.text_document_position)?;
    let mut found = editor::references(&project, offset, &workspace.all_projects());
    found.retain(|it| params.context.include_declaration || it.role != Role::Binding);
    Some(found.iter().filter_map(|it| workspace.location(&it.place)).collect())
}

pub(crate) fn highlights(
    workspace: &Workspace,
    at: &TextDocumentPositionParams,
) -> Option<Vec<DocumentHighlight>> {
    let (project, offset) = workspace.cursor(at)?;
    let highlight = |found: &Occurrence| DocumentHighlight {
        range: workspace.encoding.range(&found.place.source, found.place.span),
        kind: Some(match found.role {
            Role::Read => DocumentHighlightKind::READ,
            Role::Binding | Role::Write => DocumentHighlightKind::WRITE,
        }),
    };
    Some(editor::occurrences(&project, offset).iter().map(highlight).collect())
}
