//! Help on the builtin, task or `require` under the pointer.

use std::path::Path;

use synsema_bytecode::catalog::Effect;
use synsema_compiler::editor::{self, Hover as Answer};
use synsema_compiler::{Place, Project};
use tower_lsp::lsp_types::{Hover, HoverContents, HoverParams};

use crate::markdown::{self, block, code};
use crate::workspace::Workspace;

/// How many calls or effects a hover lists before it only counts them.
const MAX_LISTED: usize = 20;

pub(crate) fn hover(workspace: &Workspace, params: &HoverParams) -> Option<Hover> {
    let (project, offset) = workspace.cursor(&params.text_document_position_params)?;
    let (span, answer) = editor::hover(&project, &workspace.check_options(), offset)?;
    Some(Hover {
        contents: HoverContents::Markup(markdown::document(paragraphs(&project, answer))),
        range: Some(workspace.encoding.range(project.entry().source(), span)),
    })
}

fn paragraphs(project: &Project, answer: Answer) -> Vec<String> {
    match answer {
        Answer::Builtin { signature, effects, replaced_by } => {
            let notice = replaced_by.map(|name| format!("Deprecated: use `{name}`."));
            let needs = effects.iter().map(need);
            [block(&signature.label)]
                .into_iter()
                .chain(notice)
                .chain(needs)
                .chain(signature.help)
                .collect()
        }
        Answer::Task { signature, effects } => {
            let effects = list("Can touch:", effects.iter().map(|it| code(it)));
            let effects =
                effects.unwrap_or_else(|| "No effect but printing is known of it.".into());
            vec![block(&format!("task {}", signature.label)), effects]
        }
        Answer::Callable(signature) => vec![block(&signature.label)],
        Answer::Require { text, grants, calls } => {
            let notice =
                if grants { "" } else { "This line grants nothing: only top-level lines do." };
            let calls = calls.iter().map(|(builtin, place)| call(project, builtin, place));
            let calls =
                list("Needed by:", calls).unwrap_or_else(|| "No call is known to need it.".into());
            vec![block(&format!("require {text}")), notice.to_owned(), calls]
        }
    }
}

fn need(effect: &Effect) -> String {
    match effect.scope {
        Some(parameter) => {
            format!("Needs the capability `{}`, for its `{parameter}`.", effect.capability)
        }
        None => format!("Needs the capability `{}`.", effect.capability),
    }
}

fn call(project: &Project, builtin: &str, place: &Place) -> String {
    let entry = Path::new(project.entry().path());
    let path = Path::new(&*place.path);
    let call = format!("`{builtin}` on line {}", place.start().line);
    if path == entry {
        return call;
    }
    let near = entry.parent().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
    format!("{call} of {}", code(&near.to_string_lossy()))
}

/// `None` if there are no items.
fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let more = (items.len() > MAX_LISTED).then(|| format!("and {} more", items.len() - MAX_LISTED));
    let lines: Vec<_> = items.take(MAX_LISTED).chain(more).map(|it| format!("- {it}")).collect();
    (!lines.is_empty()).then(|| format!("{title}\n{}", lines.join("\n")))
}
