//! Formatting a buffer as `synsema fmt` would. The editor's tab size is not asked: there is one style.

use synsema_grammar::ast::Span;
use tower_lsp::lsp_types::{TextEdit, Url};

use crate::workspace::Workspace;

/// One edit over the whole text, or none. A buffer that does not parse has its diagnostics already.
pub(crate) fn edits(workspace: &Workspace, uri: &Url) -> Option<Vec<TextEdit>> {
    let project = workspace.project(uri)?;
    let source = project.entry().source();
    // It may stand for bytes that the editor holds and could not send, which an edit would lose.
    if source.text().contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    let formatted = project.formatted().ok()?;
    if formatted == source.text() {
        return Some(Vec::new());
    }
    let whole = Span { start: 0, end: source.text().len() as u32 };
    Some(vec![TextEdit::new(workspace.encoding.range(source, whole), formatted)])
}
