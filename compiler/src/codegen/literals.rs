//! Numbers, texts, templates, lists and maps.

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::{Constant, Registers};
use synsema_grammar::ast::{ExprId, ExprKind, Number, TemplatePart};

use super::generator::{Generator, Target, each_of};

/// A literal of any length is built this many parts at a time, so that it needs few registers.
pub(super) const CHUNK: usize = 32;

impl<'a> Generator<'a> {
    pub(super) fn number(&mut self, number: &Number, target: Target) {
        let constant = match number {
            &Number::Float(value) => return self.float(value, target),
            &Number::Integer(value) => match i32::try_from(value) {
                Ok(value) => return self.produce(target, |to| LoadInt { to, value }),
                Err(_) => Constant::Int(value),
            },
            Number::Big { digits, radix } => {
                Constant::Big { digits: digits.to_string(), radix: *radix }
            }
            Number::Decimal(digits) => Constant::Decimal(digits.to_string()),
        };
        self.constant(constant, target);
    }

    pub(super) fn float(&mut self, value: f64, target: Target) {
        self.produce(target, |to| LoadFloat { to, value: value.to_le_bytes() });
    }

    pub(super) fn constant(&mut self, constant: Constant, target: Target) {
        let constant = self.builder.constant(constant);
        self.produce(target, |to| LoadConstant { to, constant });
    }

    pub(super) fn text(&mut self, text: &str, target: Target) {
        let text = self.builder.text(text);
        self.produce(target, |to| LoadText { to, text });
    }

    /// The value of an integer literal, perhaps negated, that fits in an instruction.
    pub(super) fn small_int(&self, expression: ExprId) -> Option<i32> {
        let (sign, literal) = match self.tree[expression].kind {
            ExprKind::Negate(operand) => (-1, operand),
            _ => (1, expression),
        };
        match self.tree[literal].kind {
            ExprKind::Number(Number::Integer(value)) => i32::try_from(sign * value).ok(),
            _ => None,
        }
    }

    pub(super) fn literal_text(&self, expression: ExprId) -> Option<&'a str> {
        match &self.tree[expression].kind {
            ExprKind::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Evaluates each item into the next of some new registers.
    pub(super) fn in_order<T>(
        &mut self,
        items: &[T],
        each: impl Fn(&mut Self, &T, Target),
    ) -> Registers {
        let registers = self.temporaries(items.len());
        for (register, item) in each_of(registers).zip(items) {
            each(self, item, Target::Temporary(register));
        }
        registers
    }

    pub(super) fn values(&mut self, expressions: &[ExprId]) -> Registers {
        self.in_order(expressions, |this, &expression, target| this.expression(expression, target))
    }

    pub(super) fn template(&mut self, parts: &[TemplatePart], target: Target) {
        let (first, rest) = parts.split_at(parts.len().min(CHUNK));
        let mut parts = self.template_parts(first);
        for chunk in rest.chunks(CHUNK) {
            self.emit(Concat { to: parts.start, parts });
            self.next_register = parts.start + 1;
            parts.count = 1 + self.template_parts(chunk).count;
        }
        self.produce(target, |to| Concat { to, parts });
    }

    pub(super) fn template_parts(&mut self, parts: &[TemplatePart]) -> Registers {
        self.in_order(parts, |this, part, target| match part {
            TemplatePart::Text(text) => this.text(text, target),
            TemplatePart::Hole(hole) => this.expression(*hole, target),
        })
    }

    pub(super) fn list(&mut self, items: &[ExprId], target: Target) {
        if items.len() <= CHUNK {
            let items = self.values(items);
            return self.produce(target, |to| NewList { to, items });
        }
        let list = self.workspace(target);
        self.list(&[], Target::Temporary(list));
        for chunk in items.chunks(CHUNK) {
            let items = self.briefly(|this| this.values(chunk));
            self.emit(ExtendList { list, items });
        }
        self.deliver(list, target);
    }

    /// The leading entries with distinct literal keys make a record; the rest are set one by one.
    pub(super) fn map(&mut self, entries: &[(ExprId, ExprId)], target: Target) {
        let mut keys = Vec::new();
        for key in entries.iter().take(CHUNK).map_while(|&(key, _)| self.literal_text(key)) {
            if keys.contains(&key) {
                break;
            }
            keys.push(key);
        }
        let (known, rest) = entries.split_at(keys.len());
        let shape = self.builder.shape(keys);
        let record = |this: &mut Self, target| {
            let values =
                this.in_order(known, |this, entry, target| this.expression(entry.1, target));
            this.produce(target, |to| NewRecord { to, values, shape });
        };
        if rest.is_empty() {
            return record(self, target);
        }
        let object = self.workspace(target);
        record(self, Target::Temporary(object));
        for &(key, value) in rest {
            self.briefly(|this| {
                let index = this.operand(key);
                let from = this.operand(value).into();
                this.emit(SetIndex { object, index, from });
            });
        }
        self.deliver(object, target);
    }
}
