//! Giving a name another spelling everywhere.
//!
//! Invariant: a rename is tried before it is offered. Each changed file is parsed and resolved
//! again, and every name in it must find the variables that it found before.

use std::fmt;

use synsema_grammar::ast::{ExprId, Node, Span, StmtKind};

use super::lookup::{Definition, Lookup, NameKind};
use super::mentions::{Mention, Target, mention_at};
use super::references::search;
use crate::check::Kind;
use crate::resolve::Reference;
use crate::schema::Type;
use crate::{CheckOptions, Edit, Project, ProjectFile, SourceFile};

/// Why a rename is not made, in a sentence for the author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RenameRefusal(String);

impl fmt::Display for RenameRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for RenameRefusal {}

/// The name at `offset`.
///
/// # Errors
/// There is none, or it is not the author's to change.
pub fn renamable(project: &Project, offset: u32) -> Result<Span, RenameRefusal> {
    subject(project, offset).map(|(span, _)| span)
}

/// The edits that call the name at `offset` `new_name`, in `project` and in `others`, which may hold
/// the programs that import it.
///
/// # Errors
/// The name is not [`renamable`], `new_name` is no name, or some code would change its meaning.
pub fn rename(
    project: &Project,
    offset: u32,
    new_name: &str,
    others: &[Project],
) -> Result<Vec<Edit>, RenameRefusal> {
    let (_, definition) = subject(project, offset)?;
    if new_name == definition.name(project) {
        return Ok(Vec::new());
    }
    if !is_name(new_name) {
        return Err(RenameRefusal(format!("`{}` is not a name", new_name.escape_debug())));
    }
    if let (NameKind::Variant, Some(StmtKind::Enum { name, variants, .. })) =
        (definition.kind, Lookup::new(project).statement(definition))
        && variants.iter().any(|variant| &*variant.name.text == new_name)
    {
        return Err(RenameRefusal(format!("`{}` already has a variant `{new_name}`", name.text)));
    }
    if definition.kind == NameKind::Type && Type::WORDS.contains(&new_name) {
        return Err(RenameRefusal(format!("`{new_name}` is already a type, in tags and fields")));
    }
    let mut all = Vec::new();
    for (file, mentions) in search(project, definition, others) {
        let edits: Vec<_> = mentions.iter().map(|it| edit(file, it, new_name)).collect();
        try_out(file, &edits, new_name).map_err(RenameRefusal)?;
        all.extend(edits);
    }
    Ok(all)
}

fn subject(project: &Project, offset: u32) -> Result<(Span, Definition), RenameRefusal> {
    let Some(Mention { span, target, .. }) = mention_at(project, offset) else {
        return Err(RenameRefusal("there is no name here whose definition is known".to_owned()));
    };
    let name = project.entry().source().excerpt(span);
    let reason = match target {
        Target::Defined(it) if it.kind == NameKind::Field => {
            "is a field, and only a run can tell where it is read"
        }
        Target::Defined(it) if project.file(it.file).source().excerpt(it.span) != name => {
            "is bound by its block, which does not spell it"
        }
        Target::Defined(it) if is_tool_task(project.file(it.file), it, name) => {
            "is the task of a tool, which has the name of its file"
        }
        Target::Defined(definition) => return Ok((span, definition)),
        Target::Builtin(_) | Target::Constant(_) | Target::Capability(_) => {
            "is part of the language"
        }
    };
    Err(RenameRefusal(format!("`{name}` {reason}")))
}

fn is_tool_task(file: &ProjectFile, definition: Definition, name: &str) -> bool {
    definition.kind == NameKind::Task
        && definition.variable.is_some_and(|id| file.resolution()[id].is_exported)
        && name == file.stem()
        && Kind::of(file, &CheckOptions::default()) == Kind::Tool
}

/// The parser is asked, so that the rules for words and keywords are written only there.
fn is_name(text: &str) -> bool {
    let source = SourceFile::new(format!("let {text} be 0\n").into_bytes());
    let first = source.top_level().next().map(|statement| &statement.kind);
    matches!(first, Some(StmtKind::Let { name, .. }) if &*name.text == text)
}

fn edit(file: &ProjectFile, mention: &Mention, new_name: &str) -> Edit {
    let text = if mention.is_also_key {
        format!("{}: {new_name}", file.source().excerpt(mention.span))
    } else {
        new_name.to_owned()
    };
    Edit { place: file.place(mention.span), text }
}

/// Says what the edits of one file, which are in source order, would break.
fn try_out(file: &ProjectFile, edits: &[Edit], new_name: &str) -> Result<(), String> {
    let before = file.source();
    let line = |span: Span| format!("{}:{}", file.portable_path(), file.place(span).start().line);
    if let Some(fault) = before.faults().first() {
        return Err(format!("the syntax error at {} may hide a use of the name", line(fault.span)));
    }
    let after = SourceFile::new(Edit::apply_all(before, edits).into_bytes());
    if !after.faults().is_empty() {
        return Err(format!("`{new_name}` would be read as a keyword in {}", file.portable_path()));
    }
    let old = before.resolution();
    let new = after.resolution();
    if let Some((_, fault)) = new.faults.last().filter(|_| new.faults.len() > old.faults.len()) {
        return Err(fault.clone());
    }
    if new.variables().count() != old.variables().count() {
        return Err(format!("`{new_name}` already has a meaning in that scope"));
    }
    let mut new_uses = uses(&after);
    let changed = uses(before).find(|(_, old)| {
        new_uses.next().is_none_or(|(_, new)| !new.variables().eq(old.variables()))
    });
    changed.map_or(Ok(()), |(name, _)| {
        let span = before.tree()[name].span;
        Err(format!("`{}` at {} would change its meaning", before.excerpt(span), line(span)))
    })
}

/// The names that are read or set, in source order.
fn uses(source: &SourceFile) -> impl Iterator<Item = (ExprId, &Reference)> {
    source.nodes().filter_map(|node| match node {
        Node::Expr(id) => Some((id, source.resolution().reference(id)?)),
        Node::Stmt(_) => None,
    })
}
