//! One file for each thing that an editor can ask: a plain function of the workspace and the request.

pub(crate) mod diagnostics;
pub(crate) mod formatting;

use tower_lsp::lsp_types::*;

use crate::workspace::Workspace;

/// What the server tells the editor that it can do.
pub(crate) fn capabilities(workspace: &Workspace) -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    ServerCapabilities {
        document_formatting_provider: Some(OneOf::Left(true)),
        position_encoding: Some(workspace.encoding.kind()),
        text_document_sync: Some(sync.into()),
        ..ServerCapabilities::default()
    }
}
