//! The table of contents of a file.

use std::iter::Peekable;

use synsema_grammar::ast::{Name, Span, Stmt, StmtKind};

use super::NameKind;
use crate::SourceFile;
use crate::resolve::bound_name;

/// A task, type, enum, test or module at any depth, or a variable of the whole file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name, or the title of a test. It is never blank.
    pub name: String,
    /// What it is.
    pub kind: NameKind,
    /// A task's parameters, a field's type or a module's path.
    pub detail: Option<String>,
    /// All of its definition.
    pub span: Span,
    /// Its name in that definition.
    pub name_span: Span,
    /// What is defined inside it.
    pub children: Vec<Symbol>,
}

/// The symbols of a file, in source order.
pub fn symbols(source: &SourceFile) -> Vec<Symbol> {
    let all = source.statements().filter_map(|(id, _)| symbol(source, &source.tree()[id]));
    nest(&mut all.peekable(), u32::MAX)
}

/// Takes the symbols that start before `end`. The parser limits how deep blocks go.
fn nest(symbols: &mut Peekable<impl Iterator<Item = Symbol>>, end: u32) -> Vec<Symbol> {
    let mut level = Vec::new();
    while let Some(mut symbol) = symbols.next_if(|next| next.span.start < end) {
        symbol.children.extend(nest(symbols, symbol.span.end));
        level.push(symbol);
    }
    level
}

fn symbol(source: &SourceFile, statement: &Stmt) -> Option<Symbol> {
    let span = statement.span;
    if let StmtKind::Test { name, .. } = &statement.kind {
        let text =
            if name.value.trim().is_empty() { source.excerpt(name.span) } else { &name.value };
        let title = Name { text: text.into(), span: name.span };
        return Some(Symbol { span, ..Symbol::new(&title, NameKind::Test) });
    }
    let (name, _) = bound_name(&statement.kind)?;
    let mut symbol = Symbol { span, ..Symbol::new(name, NameKind::bound_by(&statement.kind)) };
    match &statement.kind {
        StmtKind::Task(task) => {
            let names: Vec<_> = task.parameters.iter().map(|it| &*it.name.text).collect();
            symbol.detail = Some(format!("({})", names.join(", ")));
        }
        StmtKind::Use { path, .. } => symbol.detail = Some(source.excerpt(path.span).to_owned()),
        StmtKind::Type { fields, .. } => {
            symbol.children.extend(fields.iter().map(|(field, declared)| Symbol {
                detail: Some(declared.text.to_string()),
                ..Symbol::new(field, NameKind::Field)
            }));
        }
        StmtKind::Enum { variants, .. } => {
            let variants = variants.iter().map(|it| Symbol::new(&it.name, NameKind::Variant));
            symbol.children.extend(variants);
        }
        _ => {
            let variable = &source.resolution()[source.resolution().binding(name.span)?];
            return (variable.is_file_level && variable.span == name.span).then_some(symbol);
        }
    }
    Some(symbol)
}

impl Symbol {
    fn new(name: &Name, kind: NameKind) -> Self {
        let text = name.text.to_string();
        let span = name.span;
        Self { name: text, kind, detail: None, span, name_span: span, children: Vec::new() }
    }
}
