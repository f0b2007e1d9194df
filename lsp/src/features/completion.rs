//! The names, members and capabilities that can be written at the cursor.

use synsema_compiler::editor::{Completion, NameKind, completions};
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, Documentation,
    TextEdit,
};

use crate::markdown;
use crate::workspace::Workspace;

pub(crate) fn completion(
    workspace: &Workspace,
    params: &CompletionParams,
) -> Option<CompletionResponse> {
    let (project, offset) = workspace.cursor(&params.text_document_position)?;
    let (typed, found) = completions(&project, offset)?;
    let range = workspace.encoding.range(project.entry().source(), typed);
    let digits = found.len().to_string().len();
    let item = |(rank, Completion { name, kind, signature, .. })| {
        let (detail, help) = signature.map(|it| (it.label, it.help)).unzip();
        let help = help.flatten().map(|help| markdown::document([help]));
        CompletionItem {
            text_edit: Some(TextEdit::new(range, name.clone()).into()),
            label: name,
            kind: Some(kind.map_or(CompletionItemKind::KEYWORD, item_kind)),
            detail,
            documentation: help.map(Documentation::MarkupContent),
            sort_text: Some(format!("{rank:0digits$}")),
            ..CompletionItem::default()
        }
    };
    Some(CompletionResponse::Array(found.into_iter().enumerate().map(item).collect()))
}

fn item_kind(kind: NameKind) -> CompletionItemKind {
    match kind {
        NameKind::Module => CompletionItemKind::MODULE,
        NameKind::Task | NameKind::Builtin | NameKind::Test => CompletionItemKind::FUNCTION,
        NameKind::Parameter | NameKind::Variable => CompletionItemKind::VARIABLE,
        NameKind::Type => CompletionItemKind::STRUCT,
        NameKind::Field => CompletionItemKind::FIELD,
        NameKind::Enum => CompletionItemKind::ENUM,
        NameKind::Variant => CompletionItemKind::ENUM_MEMBER,
        NameKind::Constant => CompletionItemKind::CONSTANT,
        NameKind::Capability => CompletionItemKind::INTERFACE,
    }
}
