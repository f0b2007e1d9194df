//! The request `synsema/manifest`: what `synsema manifest` will print once the buffers are saved.

use std::slice;

use synsema_bytecode::escape::visible;
use synsema_compiler::check;
use synsema_compiler::manifest::Manifest;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::Url;

use crate::document::path_of;
use crate::saved::AsSaved;
use crate::workspace::Workspace;

/// The protocol's code for a request that is well formed, and has no answer.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub(crate) fn manifest(workspace: &Workspace, uri: &Url) -> Result<Manifest> {
    let project = (AsSaved(workspace).project(&path_of(uri)))
        .map_err(|error| failure(&format!("cannot read {uri}: {error}")))?;
    let mut options = workspace.check_options();
    // A manifest is the same for every user.
    options.home = None;
    Manifest::new(&project, &check(slice::from_ref(&project), &options)).map_err(|errors| {
        let cause = errors.first().map(|error| error.message.as_str()).unwrap_or_default();
        failure(&format!("`{}` does not load, so it has no manifest: {cause}", project.name()))
    })
}

fn failure(message: &str) -> Error {
    Error { message: visible(message).into_owned().into(), ..Error::new(REQUEST_FAILED) }
}
