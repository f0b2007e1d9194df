//! What each task can touch, at the end of its header.

use synsema_compiler::editor::{Reach, first_reaches};
use tower_lsp::lsp_types::{InlayHint, InlayHintParams};

use crate::workspace::Workspace;

/// How many effects a hint names before it only counts them. The task's hover has the rest.
const MAX_NAMED: usize = 4;

pub(crate) fn inlay_hints(
    workspace: &Workspace,
    params: &InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let project = workspace.project(&params.text_document.uri)?;
    let source = project.entry().source();
    let shown = workspace.encoding.span(source, params.range);
    let hint = |reach: Reach| InlayHint {
        position: workspace.encoding.position(source, reach.offset),
        label: label(reach).into(),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let reaches = first_reaches(&project, MAX_NAMED).into_iter();
    Some(reaches.filter(|it| (shown.start..=shown.end).contains(&it.offset)).map(hint).collect())
}

fn label(reach: Reach) -> String {
    let mut effects = reach.effects;
    if reach.omitted > 0 {
        effects.push(format!("and {} more", reach.omitted));
    }
    format!("can touch: {}", effects.join(", "))
}
