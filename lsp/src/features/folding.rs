//! The lines that can be folded away.

use synsema_compiler::editor::{self, Fold, FoldKind};
use tower_lsp::lsp_types::{FoldingRange, FoldingRangeKind, Url};

use crate::workspace::Workspace;

pub(crate) fn ranges(workspace: &Workspace, uri: &Url) -> Option<Vec<FoldingRange>> {
    let source = &workspace.documents.get(uri)?.source;
    let convert = |fold: Fold| {
        let range = workspace.encoding.range(source, fold.span);
        let kind = match fold.kind {
            FoldKind::Block => None,
            FoldKind::Comment => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
        };
        let start_line = range.start.line;
        let end_line = range.end.line;
        FoldingRange { start_line, end_line, kind, ..FoldingRange::default() }
    };
    Some(editor::folds(source).into_iter().map(convert).collect())
}
