//! What a task, builtin, type or variant takes, and which of that is being typed.

use std::ops::Range;

use synsema_bytecode::catalog::Builtin;
use synsema_bytecode::escape::visible;
use synsema_grammar::ast::{ExprKind, Name, Parameter, StmtKind};
use synsema_grammar::{Cursor, OpenCall, line_ends};

use super::lookup::{Definition, Lookup, NameKind};
use super::mended::mend;
use crate::resolve::Meaning;
use crate::{Project, SourceFile};

/// How something is called.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// One line: `price(loaves, each_costs = 2)`.
    pub label: String,
    /// Each parameter's bytes in the label.
    pub parameters: Vec<Range<usize>>,
    /// A builtin's help, as Markdown. It never holds a user's text.
    pub help: Option<String>,
}

/// The signature of the innermost call that is open at `offset`, and the index of the parameter
/// that is being given there, if it has one for that argument.
pub fn signature_at(project: &Project, offset: u32) -> Option<(Signature, Option<usize>)> {
    let source = project.entry().source();
    let call = Cursor::at(source.text(), offset)?.call()?;
    let cursor = Cursor::at(source.text(), call.callee_end)?;
    let name = cursor.name()?;
    let (project, callee) = mend(project, &cursor, &name, source.excerpt(name.word))?;
    let signature = match project.entry().resolution().certain(callee) {
        Some(Meaning::Builtin(builtin)) => Signature::of_builtin(builtin),
        _ => Signature::of(&project, Lookup::new(&project).origin(0, callee)?)?,
    };
    let active = signature.parameter_for(&call);
    Some((signature, active))
}

impl Signature {
    pub(super) fn of_builtin(builtin: Builtin) -> Self {
        let entry = builtin.entry();
        let parameters = entry.signature.split_terminator(", ").map(|it| it.trim_end_matches('='));
        Self { help: Some(entry.help()), ..Self::new(entry.name, parameters) }
    }

    /// `None` for what cannot be called, as far as its definition shows.
    pub(super) fn of(project: &Project, definition: Definition) -> Option<Self> {
        let source = project.file(definition.file).source();
        let name = source.excerpt(definition.span);
        let plain = |names: &[Name]| Self::new(name, names.iter().map(|it| &it.text));
        Some(match (definition.kind, &source.tree()[definition.statement?].kind) {
            (_, StmtKind::Task(task)) => {
                Self::new(name, task.parameters.iter().map(|it| written(source, it)))
            }
            (_, StmtKind::Let { value, .. }) => match &source.tree()[*value].kind {
                ExprKind::Lambda { parameters, .. } => plain(parameters),
                _ => return None,
            },
            (NameKind::Type, StmtKind::Type { fields, .. }) => {
                let typed = |(field, kind): &(Name, Name)| format!("{}: {}", field.text, kind.text);
                Self::new(name, fields.iter().map(typed))
            }
            (NameKind::Variant, StmtKind::Enum { variants, .. }) => {
                let variant = variants.iter().find(|it| it.name.span == definition.span)?;
                (!variant.fields.is_empty()).then(|| plain(&variant.fields))?
            }
            _ => return None,
        })
    }

    fn new(name: &str, written: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let mut label = format!("{}(", visible(name));
        let mut parameters = Vec::new();
        for parameter in written {
            if !parameters.is_empty() {
                label.push_str(", ");
            }
            let start = label.len();
            label.push_str(&visible(parameter.as_ref()));
            parameters.push(start..label.len());
        }
        label.push(')');
        Self { label, parameters, help: None }
    }

    fn parameter_for(&self, call: &OpenCall<'_>) -> Option<usize> {
        let heads = self.parameters.iter().filter_map(|range| self.label.get(range.clone()));
        let mut heads = heads.filter_map(|it| it.split([' ', ':', '?']).next()).enumerate();
        let found = match call.argument_name {
            Some(name) => heads.find(|&(_, head)| head == name),
            None => heads.find(|&(index, head)| index == call.position || head.ends_with("...")),
        };
        found.map(|(index, _)| index)
    }
}

/// A parameter as its task declares it, on one line.
fn written(source: &SourceFile, parameter: &Parameter) -> String {
    let declared_type = parameter.declared_type.as_ref().map(|it| format!(": {}", it.text));
    let default = parameter.default.map(|id| {
        let lines = line_ends::lines(source.excerpt(source.tree()[id].span)).map(str::trim);
        format!(" = {}", Vec::from_iter(lines).join(" "))
    });
    [parameter.name.text.to_string()].into_iter().chain(declared_type).chain(default).collect()
}
