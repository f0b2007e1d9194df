//! What there is to say about the builtin, task or `require` under the pointer.

use synsema_bytecode::catalog::{Builtin, Effect};
use synsema_grammar::ast::Span;

use super::lookup::{Lookup, NameKind};
use super::mentions::{Target, mention_at};
use super::reach::effects_of;
use super::signature::Signature;
use crate::check::served_by;
use crate::grants::RequireLine;
use crate::{CheckOptions, Place, Project};

/// The answer for one stretch of the entry file.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "a variant's comment names its fields")]
pub enum Hover {
    /// A builtin's signature, the capabilities that it uses, and its new name if it is deprecated.
    Builtin { signature: Signature, effects: &'static [Effect], replaced_by: Option<&'static str> },
    /// A task's signature, and the effects that it can reach.
    Task { signature: Signature, effects: Vec<String> },
    /// The signature of a type, a variant or a lambda.
    Callable(Signature),
    /// What a `require` asks for, whether it stands where it grants, and the calls that it may be
    /// the one to let through, each with its builtin's name.
    Require { text: String, grants: bool, calls: Vec<(&'static str, Place)> },
}

/// What stands at `offset`, and how far it stretches.
pub fn hover(project: &Project, options: &CheckOptions, offset: u32) -> Option<(Span, Hover)> {
    name(project, offset).or_else(|| require(project, options, offset))
}

fn name(project: &Project, offset: u32) -> Option<(Span, Hover)> {
    let mention = mention_at(project, offset)?;
    let definition = match mention.target {
        Target::Builtin(it) => return Some((mention.span, builtin(it))),
        Target::Defined(written) => {
            mention.expression.and_then(|id| Lookup::new(project).origin(0, id)).unwrap_or(written)
        }
        _ => return None,
    };
    let signature = Signature::of(project, definition)?;
    let hover = if definition.kind == NameKind::Task {
        Hover::Task {
            signature,
            effects: effects_of(project, definition.file, definition.statement?),
        }
    } else {
        Hover::Callable(signature)
    };
    Some((mention.span, hover))
}

fn builtin(builtin: Builtin) -> Hover {
    let signature = Signature::of_builtin(builtin);
    let entry = builtin.entry();
    Hover::Builtin { signature, effects: entry.effects, replaced_by: entry.replaced_by }
}

fn require(project: &Project, options: &CheckOptions, offset: u32) -> Option<(Span, Hover)> {
    let (line, grants) = RequireLine::all(project.entry())
        .find(|(line, _)| (line.span.start..=line.span.end).contains(&offset))?;
    let mut effects = served_by(project, options, line);
    effects.dedup_by_key(|it| (it.file, it.span));
    let calls = effects
        .iter()
        .map(|it| (it.builtin.entry().name, project.file(it.file).place(it.span)))
        .collect();
    Some((line.span, Hover::Require { text: line.text().into_owned(), grants, calls }))
}
