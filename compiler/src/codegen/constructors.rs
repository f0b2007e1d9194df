//! The types and variants that are known when compiling, so that no constructor need be looked up.

use foldhash::HashSet;
use synsema_bytecode::code::Instruction::NewRecord;
use synsema_bytecode::code::Registers;
use synsema_grammar::ast::{Argument, ExprId, ExprKind, Name, StmtKind};

use super::generator::{Generator, Target};

/// The key that names an enum value's variant.
pub(super) const TAG: &str = "__variant";

/// What a `type` or a variant builds.
pub(super) struct Constructor<'a> {
    /// A variant's full name.
    pub(super) tag: Option<String>,
    /// They are distinct, and none is [`TAG`].
    pub(super) fields: Vec<&'a str>,
}

impl<'a> Generator<'a> {
    /// The constructor that an expression such as `Point` or `Shape.box` always means.
    pub(super) fn known_constructor(&self, expression: ExprId) -> Option<Constructor<'a>> {
        let (tag, fields): (_, Vec<&Name>) = match &self.tree[expression].kind {
            ExprKind::Member { object, field } => {
                let StmtKind::Enum { name, variants, .. } = self.fixed_definition(*object)? else {
                    return None;
                };
                let variant = variants.iter().rfind(|variant| variant.name.text == field.text)?;
                (Some(tag_of(name, &variant.name)), variant.fields.iter().collect())
            }
            _ => {
                let StmtKind::Type { fields, .. } = self.fixed_definition(expression)? else {
                    return None;
                };
                (None, fields.iter().map(|(field, _)| field).collect())
            }
        };
        let fields: Vec<_> = fields.into_iter().map(|field| &*field.text).collect();
        let mut seen = HashSet::from_iter([TAG]);
        fields.iter().all(|&field| seen.insert(field)).then_some(Constructor { tag, fields })
    }

    /// Builds the record that a call with one argument for each field would give.
    pub(super) fn construct(
        &mut self,
        constructor: &Constructor,
        arguments: &[Argument],
        target: Target,
    ) {
        let start = self.next_register;
        let mut keys = Vec::new();
        if let Some(tag) = &constructor.tag {
            let first = self.temporary();
            self.text(tag, Target::Temporary(first));
            keys.push(TAG);
        }
        self.arguments(arguments);
        keys.extend(&constructor.fields);
        let values = Registers { start, count: self.next_register - start };
        let shape = self.builder.shape(keys);
        self.produce(target, |to| NewRecord { to, values, shape });
    }

    /// The one statement that gives a name its value. An importer could `set` an export.
    fn fixed_definition(&self, name: ExprId) -> Option<&'a StmtKind> {
        let variable = &self.names[self.variable_named(name)?];
        if variable.is_rebound || variable.is_exported {
            return None;
        }
        Some(&self.tree[variable.definition?].kind)
    }
}

/// A variant's full name, as [`TAG`] holds it.
pub(super) fn tag_of(enumeration: &Name, variant: &Name) -> String {
    format!("{}.{}", enumeration.text, variant.text)
}
