//! Reading a place such as `a.b[i]`, without holding the containers on the way.

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::{Path, Root, Step};
use synsema_grammar::ast::{Arithmetic, ExprId, ExprKind, Node};

use super::generator::{Generator, Target};
use super::unit::push;

/// One read takes at most this many steps, and a longer place is read in stages.
const MAX_STEPS: usize = 16;
/// A larger expression is taken to have effects, which keeps compiling linear.
const MAX_INSPECTED_NODES: usize = 64;

/// A step as it is written.
#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    Field(&'a str),
    Index(ExprId),
}

impl<'a> Generator<'a> {
    /// What an expression takes a step into, and that step.
    pub(super) fn last_step(&self, place: ExprId) -> Option<(ExprId, Key<'a>)> {
        match &self.tree[place].kind {
            ExprKind::Member { object, field } => Some((*object, Key::Field(&field.text))),
            &ExprKind::Index { object, index } => {
                Some((object, self.literal_text(index).map_or(Key::Index(index), Key::Field)))
            }
            _ => None,
        }
    }

    pub(super) fn read_place(&mut self, place: ExprId, target: Target) {
        let mut object = place;
        let mut keys = Vec::new();
        while let Some((inner, key)) = self.last_step(object)
            && self.is_quiet_key(key)
            && keys.len() < MAX_STEPS
        {
            keys.insert(0, key);
            object = inner;
        }
        let root = match self.variable_named(object) {
            Some(variable) => self.root_of(variable),
            None => {
                // A key that may have effects is worked out after its object has been read.
                if let Some((inner, key)) = self.last_step(place).filter(|_| keys.is_empty()) {
                    object = inner;
                    keys = vec![key];
                }
                Root::Register(self.first_operand(object, target))
            }
        };
        match (root, keys.as_slice()) {
            (Root::Register(object), &[Key::Index(index)])
                if let Some(index) = self.small_int(index) =>
            {
                self.produce(target, |to| GetItem { to, object, index });
            }
            (Root::Register(object), &[Key::Index(index)])
                if let ExprKind::Arithmetic { operator, left, right } = self.tree[index].kind
                    && matches!(operator, Arithmetic::Add | Arithmetic::Subtract)
                    && let Some(offset) = self.small_int(right) =>
            {
                let index = self.operand(left);
                let subtracts = operator == Arithmetic::Subtract;
                self.produce(target, |to| GetNear { to, object, index, offset, subtracts });
            }
            (Root::Register(object), &[key]) => match self.step(key) {
                Step::Field(field) => self.produce(target, |to| GetField { to, object, field }),
                Step::Index(index) => self.produce(target, |to| GetIndex { to, object, index }),
            },
            (Root::Register(object), &[Key::Index(outer), Key::Index(inner)]) => {
                let outer = self.operand(outer);
                let inner = self.operand(inner);
                self.produce(target, |to| GetNested { to, object, outer, inner });
            }
            (Root::Register(object), &[Key::Index(index), Key::Field(field)]) => {
                let index = self.operand(index);
                let field = self.builder.text(field);
                self.produce(target, |to| GetIndexField { to, object, index, field });
            }
            (Root::Register(object), &[Key::Field(field), Key::Index(index)]) => {
                let field = self.builder.text(field);
                let index = self.operand(index);
                self.produce(target, |to| GetFieldIndex { to, object, field, index });
            }
            _ => {
                let steps = keys.into_iter().map(|key| self.step(key)).collect();
                let path = push(&mut self.function.paths, Path { root, steps });
                self.produce(target, |to| GetPath { to, path });
            }
        }
    }

    pub(super) fn step(&mut self, key: Key) -> Step {
        match key {
            Key::Field(name) => Step::Field(self.builder.text(name)),
            Key::Index(index) => Step::Index(self.operand(index)),
        }
    }

    pub(super) fn is_quiet_key(&self, key: Key) -> bool {
        match key {
            Key::Field(_) => true,
            Key::Index(index) => self.is_quiet(index),
        }
    }

    /// Whether an expression can change nothing, so that it may be evaluated early, or only once.
    pub(super) fn is_quiet(&self, expression: ExprId) -> bool {
        let is_quiet = |node| match node {
            Node::Expr(part) => match self.tree[part].kind {
                ExprKind::Call { .. } => {
                    self.builtin_call(part).is_some_and(|(it, _)| it.is_quiet())
                }
                ExprKind::Show { .. } | ExprKind::Elsewhere(_) => false,
                _ => true,
            },
            Node::Stmt(_) => false,
        };
        let mut nodes = self.tree.descendants(Node::Expr(expression)).enumerate();
        nodes.all(|(seen, node)| seen < MAX_INSPECTED_NODES && is_quiet(node))
    }
}
