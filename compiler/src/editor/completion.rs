//! What can be written at a cursor: a name in scope, a member, a capability, or part of a tag.
//!
//! Invariant: a builtin is offered only if it runs here, and a module's name only if it is exported.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::Cursor;
use synsema_grammar::ast::{ExprId, ExprKind, Span, StmtKind};

use super::lookup::{Definition, Lookup, NameKind};
use super::mended::mend;
use super::signature::Signature;
use super::tags;
use crate::Project;
use crate::resolve::{CONSTANTS, in_scope};

const STATEMENT_KEYWORDS: &str = "each enum export give intent invariant is let log match \
    otherwise raise recover require sandbox set show stop task test try type use when while";
const EXPRESSION_KEYWORDS: &str =
    "and as be false in not nothing of or otherwise then to true when";

/// One thing to write.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completion {
    /// The text to put in.
    pub name: String,
    /// `None` for a keyword.
    pub kind: Option<NameKind>,
    /// How it is called, if it can be.
    pub signature: Option<Signature>,
}

impl Completion {
    pub(super) fn new(name: &str, kind: impl Into<Option<NameKind>>) -> Self {
        Self { name: name.to_owned(), kind: kind.into(), signature: None }
    }

    fn of(project: &Project, name: &str, definition: Definition) -> Self {
        Self { signature: Signature::of(project, definition), ..Self::new(name, definition.kind) }
    }
}

/// What is typed so far of the word at `offset`, and all that could replace it, the nearest first.
/// The editor narrows them down as it sees fit.
pub fn completions(project: &Project, offset: u32) -> Option<(Span, Vec<Completion>)> {
    if let Some(in_tag) = tags::completions(project, offset) {
        return Some(in_tag);
    }
    let cursor = Cursor::at(project.entry().source().text(), offset)?;
    let typed = cursor.name()?;
    if typed.is_capability {
        return Some((typed.span, capabilities()));
    }
    // What is typed so far may be nothing, or a keyword, so some plain name stands in for it.
    let (project, expression) = mend(project, &cursor, &typed, "name")?;
    let found = match project.entry().tree()[expression].kind {
        ExprKind::Member { object, .. } => members(&project, object)?,
        _ => names(&project, expression, typed.starts_statement),
    };
    Some((typed.word, found))
}

/// Those that a builtin uses here come before those that only other runtimes act on.
fn capabilities() -> Vec<Completion> {
    let effects = || Builtin::all().flat_map(|builtin| builtin.entry().effects);
    let mut all = Capability::ALL.to_vec();
    let overlap = |one: Capability, other: Capability| one.includes(other) || other.includes(one);
    all.sort_by_cached_key(|&it| !effects().any(|used| overlap(it, used.capability)));
    all.iter().map(|it| Completion::new(it.name(), NameKind::Capability)).collect()
}

fn names(project: &Project, at: ExprId, starts_statement: bool) -> Vec<Completion> {
    let file = project.entry();
    let lookup = Lookup::new(project);
    let variables = in_scope(file.tree(), at).into_iter().rev();
    let mut found: Vec<_> = variables
        .map(|id| Completion::of(project, &file.resolution()[id].name, lookup.variable(0, id)))
        .collect();
    let keywords = if starts_statement { STATEMENT_KEYWORDS } else { EXPRESSION_KEYWORDS };
    found.extend(keywords.split(' ').map(|word| Completion::new(word, None)));
    found.extend(Builtin::all().filter(|it| it.entry().replaced_by.is_none()).map(|builtin| {
        let signature = Some(Signature::of_builtin(builtin));
        Completion { signature, ..Completion::new(builtin.entry().name, NameKind::Builtin) }
    }));
    found.extend(CONSTANTS.iter().map(|(name, _)| Completion::new(name, NameKind::Constant)));
    // A variable hides the builtin or constant of its name.
    let mut seen = foldhash::HashSet::default();
    found.retain(|it| seen.insert(it.name.clone()));
    found
}

fn members(project: &Project, object: ExprId) -> Option<Vec<Completion>> {
    let mut lookup = Lookup::new(project);
    let owner = lookup.origin(0, object)?;
    let file = project.file(owner.file);
    Some(match (owner.kind, lookup.statement(owner)?) {
        (NameKind::Module, _) => {
            let module = file.import(owner.statement?)?;
            let variables = project.file(module).resolution().variables();
            (variables.filter(|(_, it)| it.is_exported))
                .map(|(id, it)| Completion::of(project, &it.name, lookup.variable(module, id)))
                .collect()
        }
        (NameKind::Enum, StmtKind::Enum { variants, .. }) => (variants.iter().map(|it| &it.name))
            .map(|name| {
                let variant = Definition { span: name.span, kind: NameKind::Variant, ..owner };
                Completion::of(project, &name.text, variant)
            })
            .collect(),
        (_, StmtKind::Let { value, .. }) => (fields(project, owner.file, *value)?.into_iter())
            .map(|name| Completion::new(name, NameKind::Field))
            .collect(),
        _ => return None,
    })
}

/// What can follow the dot after a map that is written out, or after a record that a type builds.
fn fields(project: &Project, file: usize, value: ExprId) -> Option<Vec<&str>> {
    let tree = project.file(file).tree();
    let mut lookup = Lookup::new(project);
    match &tree[value].kind {
        ExprKind::Map(entries) => {
            let keys = entries.iter().filter_map(|&(key, _)| match &tree[key].kind {
                ExprKind::Text(key) if is_word(key) => Some(&**key),
                _ => None,
            });
            Some(keys.collect())
        }
        ExprKind::Call { callee, .. } => {
            let callee = lookup.origin(file, *callee)?;
            let StmtKind::Type { fields, .. } = lookup.statement(callee)? else { return None };
            Some(fields.iter().map(|(name, _)| &*name.text).collect())
        }
        _ => None,
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|it: char| !it.is_numeric())
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}
