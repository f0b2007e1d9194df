//! What a file declares, for a host that wants to find a tool without running it.
//!
//! Invariant: an [`Outline`] reads one file's tree and nothing else, and gives names and scopes as they
//! are written. Its serialized form is what scripts read, so keys may be added and never changed.

mod brief;
mod caps;
pub(crate) mod literal;
mod parameters;
mod symbols;

pub use brief::{Brief, briefs};
pub use caps::{Caps, caps};
use serde::Serialize;
use synsema_grammar::ast::{Span, StmtKind};

use crate::SourceFile;
use symbols::Symbol;

/// The declarations of one file. All but `parse_error` is empty if the file does not parse.
#[derive(Debug, Default, Serialize)]
pub struct Outline<'a> {
    file: &'a str,
    intent: Option<&'a str>,
    requires: Vec<Require<'a>>,
    imports: Vec<Import<'a>>,
    symbols: Vec<Symbol<'a>>,
    parse_error: Option<ParseError<'a>>,
}

#[derive(Debug, Serialize)]
struct Require<'a> {
    cap: &'a str,
    scope: Option<String>,
    line: u32,
}

#[derive(Debug, Serialize)]
struct Import<'a> {
    path: &'a str,
    alias: &'a str,
    line: u32,
}

#[derive(Debug, Serialize)]
struct ParseError<'a> {
    line: u32,
    column: u32,
    message: &'a str,
}

impl<'a> Outline<'a> {
    /// Outlines `source`, which the result calls `file`.
    pub fn new(file: &'a str, source: &'a SourceFile) -> Self {
        let mut outline = Self { file, ..Self::default() };
        if let Some(fault) = source.faults().first() {
            let at = source.lines().position(fault.span.start);
            outline.parse_error =
                Some(ParseError { line: at.line, column: at.column, message: &fault.message });
            return outline;
        }
        let tree = source.tree();
        for &id in &tree.body {
            let line = line_of(source, tree[id].span);
            match &tree[id].kind {
                StmtKind::Intent(text) => _ = outline.intent.get_or_insert(&text.value),
                StmtKind::Require(require) => outline.requires.push(Require {
                    cap: &require.capability.text,
                    scope: require.scope.and_then(|scope| literal::text(source, scope)),
                    line,
                }),
                StmtKind::Use { path, alias } => {
                    outline.imports.push(Import { path: &path.value, alias: &alias.text, line });
                }
                _ => symbols::declare(source, id, &mut outline.symbols),
            }
        }
        outline
    }

    /// The outline for people: a line for each declaration, in source order, and its line number.
    pub fn summary(&self) -> Vec<(u32, String)> {
        let error = self.parse_error.iter().map(|it| (it.line, format!("error: {}", it.message)));
        let requires = self.requires.iter().map(|Require { cap, scope, line }| match scope {
            Some(scope) => (*line, format!("require {cap}({scope:?})")),
            None => (*line, format!("require {cap}")),
        });
        let imports =
            self.imports.iter().map(|it| (it.line, format!("use {:?} as {}", it.path, it.alias)));
        let symbols = self.symbols.iter().map(|symbol| match symbol.kind {
            "serve" => (symbol.line, symbol.name.clone()),
            kind => (symbol.line, format!("{kind} {}", symbol.name)),
        });
        let mut lines: Vec<_> = error.chain(requires).chain(imports).chain(symbols).collect();
        lines.sort_by_key(|&(line, _)| line);
        lines
    }
}

fn line_of(source: &SourceFile, span: Span) -> u32 {
    source.lines().position(span.start).line
}
