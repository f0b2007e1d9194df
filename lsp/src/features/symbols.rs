//! The outline of a document, and the search for a definition by its name.

use std::sync::Arc;

use foldhash::HashSet;
use synsema_compiler::editor::{self, NameKind, Symbol};
use synsema_compiler::{Project, ProjectFile, SourceFile};
use tower_lsp::lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind, Url,
};

use crate::position::Encoding;
use crate::workspace::Workspace;

/// A tree for an editor that can show one, and else a list.
pub(crate) fn in_document(workspace: &Workspace, uri: &Url) -> Option<DocumentSymbolResponse> {
    let project = workspace.project(uri)?;
    let client = workspace.client.text_document.as_ref().and_then(|it| it.document_symbol.as_ref());
    if client.is_some_and(|it| it.hierarchical_document_symbol_support == Some(true)) {
        let source = project.entry().source();
        Some(tree(workspace.encoding, source, editor::symbols(source)).into())
    } else {
        Some(list(workspace, project.entry(), |_| true).into())
    }
}

/// The symbols whose names hold the letters of `query` in order, in either case. A module's alias
/// is left out, since each importer has its own.
pub(crate) fn in_workspace(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let is_wanted = |symbol: &Symbol| {
        let mut letters = symbol.name.chars().flat_map(char::to_lowercase);
        symbol.kind != NameKind::Module && query.chars().all(|next| letters.any(|it| it == next))
    };
    let projects = workspace.all_projects();
    let mut seen = HashSet::default();
    let files = projects.iter().flat_map(Project::files);
    let files = files.filter(|file| seen.insert(Arc::as_ptr(file.source())));
    files.flat_map(|file| list(workspace, file, is_wanted)).collect()
}

#[expect(deprecated, reason = "the protocol's type has a field that it tells servers not to use")]
fn tree(encoding: Encoding, source: &SourceFile, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| DocumentSymbol {
        name: symbol.name,
        detail: symbol.detail,
        kind: kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: encoding.range(source, symbol.span),
        selection_range: encoding.range(source, symbol.name_span),
        children: Some(tree(encoding, source, symbol.children)),
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the protocol's type has a field that it tells servers not to use")]
fn list(
    workspace: &Workspace,
    file: &ProjectFile,
    is_wanted: impl Fn(&Symbol) -> bool,
) -> Vec<SymbolInformation> {
    let symbols = editor::symbols(file.source());
    let mut pending: Vec<(_, Option<&String>)> =
        symbols.iter().rev().map(|it| (it, None)).collect();
    let mut found = Vec::new();
    while let Some((symbol, container)) = pending.pop() {
        pending.extend(symbol.children.iter().rev().map(|child| (child, Some(&symbol.name))));
        if is_wanted(symbol)
            && let Some(location) = workspace.location_in(file.path(), file.source(), symbol.span)
        {
            found.push(SymbolInformation {
                name: symbol.name.clone(),
                kind: kind(symbol.kind),
                tags: None,
                deprecated: None,
                location,
                container_name: container.cloned(),
            });
        }
    }
    found
}

fn kind(kind: NameKind) -> SymbolKind {
    match kind {
        NameKind::Module => SymbolKind::MODULE,
        NameKind::Task | NameKind::Builtin => SymbolKind::FUNCTION,
        NameKind::Test => SymbolKind::METHOD,
        NameKind::Parameter | NameKind::Variable => SymbolKind::VARIABLE,
        NameKind::Type => SymbolKind::STRUCT,
        NameKind::Field => SymbolKind::FIELD,
        NameKind::Enum => SymbolKind::ENUM,
        NameKind::Variant => SymbolKind::ENUM_MEMBER,
        NameKind::Constant | NameKind::Capability => SymbolKind::CONSTANT,
    }
}
