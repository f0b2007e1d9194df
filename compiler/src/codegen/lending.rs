//! A `set` whose value is made from what its place holds, other than by plain `append` or `+`.
//!
//! `set m to remove(m, k)`, ``set s to `{s}!` `` and `set m[k] to append(get(m, k, []), x)` each
//! become one instruction, which works in place if the first operand turns out to be the place's
//! own value. It is right whatever that operand is, so the tests here only guess when it pays.

use synsema_bytecode::catalog::{Builtin, CollectionsBuiltin};
use synsema_bytecode::code::Instruction::{self, *};
use synsema_bytecode::code::{Change, Registers};
use synsema_grammar::ast::{ExprId, ExprKind, TemplatePart};

use super::assignment::Place;
use super::generator::{Generator, Target};
use super::literals::CHUNK;

const APPEND: Builtin = Builtin::Collections(CollectionsBuiltin::Append);
const GET: Builtin = Builtin::Collections(CollectionsBuiltin::Get);

/// A value whose last step can reuse its first operand.
pub(super) enum Derived<'a> {
    Call(Builtin, Vec<ExprId>),
    Template(&'a [TemplatePart]),
    Sum(Vec<ExprId>),
}

impl Derived<'_> {
    /// The value is computed after the keys, so a key with effects must not run if it would fail.
    /// This is the `CheckUpdate` that finds that out, if there is one.
    fn check(&self) -> Option<Change> {
        match *self {
            Self::Call(APPEND, _) => Some(Change::AppendToFirst),
            Self::Sum(_) => Some(Change::AddToFirst),
            Self::Call(..) | Self::Template(_) => None,
        }
    }

    fn store(&self, path: u32, operands: Registers) -> Instruction {
        match *self {
            Self::Call(builtin, _) => StoreCall { path, builtin, arguments: operands },
            Self::Template(_) => StoreConcat { path, parts: operands },
            Self::Sum(_) => StoreSum { path, operands },
        }
    }
}

impl<'a> Generator<'a> {
    /// The value's last step, if its first operand may be what the place holds.
    pub(super) fn derived(&self, place: &Place, value: ExprId) -> Option<Derived<'a>> {
        let (first, derived) = match &self.tree[value].kind {
            ExprKind::Call { .. } => {
                let (builtin, arguments) = self.builtin_call(value)?;
                if !builtin.reuses_first_argument()
                    || !builtin.entry().arity.allows(arguments.len())
                {
                    return None;
                }
                let arguments: Vec<_> = arguments.iter().map(|argument| argument.value).collect();
                (*arguments.first()?, Derived::Call(builtin, arguments))
            }
            ExprKind::Template(parts) if parts.len() <= CHUNK => {
                let &TemplatePart::Hole(first) = parts.first()? else { return None };
                (first, Derived::Template(parts))
            }
            _ => {
                let operands = self.summands(value)?;
                // Plain instructions are quicker for numbers, and move a local by themselves.
                let has_sequence = operands.iter().any(|&operand| self.is_sequence(operand));
                if !has_sequence || self.register_named(place.whole).is_some() {
                    return None;
                }
                (*operands.first()?, Derived::Sum(operands))
            }
        };
        let keeps_order = place.has_quiet_keys || derived.check().is_some();
        (place.is_bound && keeps_order && self.may_hold(place.whole, first)).then_some(derived)
    }

    pub(super) fn set_derived(&mut self, place: &Place, derived: &Derived, result: Target) {
        let operands = match derived {
            Derived::Call(_, operands) | Derived::Sum(operands) => self.values(operands),
            Derived::Template(parts) => self.template_parts(parts),
        };
        if !place.has_quiet_keys
            && let Some(change) = derived.check()
        {
            self.emit(CheckUpdate { change, operands });
        }
        self.store(place, result, |path| derived.store(path, operands));
    }

    fn may_hold(&self, place: ExprId, operand: ExprId) -> bool {
        if self.is_written_alike(place, operand) {
            return true;
        }
        // A part of a container is often fetched with `get`, into a variable, or in another spelling.
        let is_fetched = matches!(self.tree[operand].kind, ExprKind::Name(_))
            || self.last_step(operand).is_some()
            || matches!(self.builtin_call(operand), Some((GET, _)));
        is_fetched && self.last_step(place).is_some()
    }

    /// Whether the expression is plainly meant to be a text or a list.
    fn is_sequence(&self, expression: ExprId) -> bool {
        if let Some((GET, [_, _, default])) = self.builtin_call(expression) {
            return self.is_sequence_literal(default.value);
        }
        self.is_sequence_literal(expression)
    }

    fn is_sequence_literal(&self, expression: ExprId) -> bool {
        matches!(
            self.tree[expression].kind,
            ExprKind::Text(_) | ExprKind::Template(_) | ExprKind::List(_)
        )
    }
}
