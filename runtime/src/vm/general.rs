//! The whole meaning of the instructions that the loop does only for their usual types.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use synsema_bytecode::catalog::{Builtin, MathBuiltin};
use synsema_bytecode::code::Instruction::{self, *};

use super::unwind::damaged;
use super::{Vm, access, patterns};
use crate::builtins::collections;
use crate::error::Result;
use crate::ops;
use crate::value::Value;

impl Vm<'_> {
    /// Runs the instruction that the loop left unfinished. A jump changes the frame's position.
    #[inline(never)]
    pub(super) fn perform(&mut self) -> Result<()> {
        let tables = self.tables;
        let running = (self.frame.next as usize).wrapping_sub(1);
        let instruction = tables.code().get(running).ok_or_else(damaged)?;
        let r = |register| self.register(register);
        let (to, value) = match *instruction {
            Add { to, left, right } => return self.add(to, left, right),
            Subtract { to, left, right } => (to, ops::subtract(r(left), r(right))),
            Multiply { to, left, right } => (to, ops::multiply(r(left), r(right))),
            Divide { to, left, right } => (to, ops::divide(r(left), r(right))),
            FloorDivide { to, left, right } => (to, ops::floor_divide(r(left), r(right))),
            Remainder { to, left, right } => (to, ops::remainder(r(left), r(right))),
            Power { to, left, right } => (to, ops::power(r(left), r(right))),
            AddInt { to, left, right } => (to, ops::add(r(left).clone(), &int(right))),
            SubtractInt { to, left, right } => (to, ops::subtract(r(left), &int(right))),
            MultiplyInt { to, left, right } => (to, ops::multiply(r(left), &int(right))),
            FloorDivideInt { to, left, right } => (to, ops::floor_divide(r(left), &int(right))),
            RemainderInt { to, left, right } => (to, ops::remainder(r(left), &int(right))),
            Negate { to, value } => (to, ops::negate(r(value))),
            In { to, item, container } => (to, ops::is_in(r(item), r(container)).map(Value::from)),
            Concat { to, parts } => {
                self.spare_a_copy_of(parts);
                (to, ops::concat_in_place(self.registers(parts)))
            }

            GetIndex { to, object, index } => (to, access::index(r(object), r(index))),
            GetNear { to, object, index, offset, subtracts } => {
                let index = if subtracts {
                    ops::subtract(r(index), &int(offset))?
                } else {
                    ops::add(r(index).clone(), &int(offset))?
                };
                (to, access::index(r(object), &index))
            }
            GetNested { to, object, outer, inner } => {
                (to, access::index(&access::index(r(object), r(outer))?, r(inner)))
            }
            GetItem { to, object, index } => (to, access::index(r(object), &int(index))),
            GetField { to, object, field } => (to, access::field(r(object), tables.text(field))),
            GetIndexField { to, object, index, field } => {
                (to, access::field(&access::index(r(object), r(index))?, tables.text(field)))
            }
            GetFieldIndex { to, object, field, index } => {
                (to, access::index(&access::field(r(object), tables.text(field))?, r(index)))
            }
            GetPath { to, path } => (to, self.read_path(path)),
            SetIndex { object, index, from } => return self.set_index(object, index, from),
            SetField { object, field, from } => return self.set_field(object, field, from),
            Store { path, change, operands } => return self.store(path, change, operands),
            StoreCall { path, builtin, arguments } => {
                return self.store_call(path, builtin, arguments);
            }
            StoreDifference { path, right } => return self.store_difference(path, right),
            StoreConcat { path, parts } => return self.store_concat(path, parts),
            StoreSum { path, operands } => return self.store_sum(path, operands),

            Length { to, value } => (to, collections::length(r(value))),
            Sqrt { to, value } => {
                let mut given = [r(value).clone()];
                (to, self.call_builtin(Builtin::Math(MathBuiltin::Sqrt), &mut given, &[]))
            }
            Contains { to, container, item } => (to, collections::contains(r(container), r(item))),
            Get { to, container, key, default } => {
                (to, collections::get(r(container), r(key), r(default)))
            }
            VariantField { to, value, variant, position, count } => {
                (to, patterns::field(r(value), r(variant), position, count))
            }

            JumpIfEqual { when, target, .. }
            | JumpIfEqualText { when, target, .. }
            | JumpIfEqualInt { when, target, .. }
            | JumpIfLess { when, target, .. }
            | JumpIfAtMost { when, target, .. }
            | JumpIfLessInt { when, target, .. }
            | JumpIfAtMostInt { when, target, .. }
            | JumpIfGreaterInt { when, target, .. }
            | JumpIfAtLeastInt { when, target, .. } => {
                if self.test(instruction)? == when {
                    self.frame.next = target;
                }
                return Ok(());
            }
            _ => return self.perform_rare(instruction),
        };
        self.register_mut(to).set(value?);
        Ok(())
    }

    /// Whether the comparison in a conditional jump holds.
    fn test(&self, jump: &Instruction) -> Result<bool> {
        let r = |register| self.register(register);
        let is = |left, right: &Value, wanted: &[Ordering]| {
            Ok(ops::compare(r(left), right)?.is_some_and(|order| wanted.contains(&order)))
        };
        match *jump {
            JumpIfEqual { left, right, .. } => ops::equals(r(left), r(right)),
            JumpIfEqualInt { left, right, .. } => ops::equals(r(left), &int(right)),
            JumpIfEqualText { left, right, .. } => {
                ops::equals(r(left), &self.tables.text(right).clone().into())
            }
            JumpIfLess { left, right, .. } => is(left, r(right), &[Less]),
            JumpIfAtMost { left, right, .. } => is(left, r(right), &[Less, Equal]),
            JumpIfLessInt { left, right, .. } => is(left, &int(right), &[Less]),
            JumpIfAtMostInt { left, right, .. } => is(left, &int(right), &[Less, Equal]),
            JumpIfGreaterInt { left, right, .. } => is(left, &int(right), &[Greater]),
            JumpIfAtLeastInt { left, right, .. } => is(left, &int(right), &[Greater, Equal]),
            _ => Err(damaged()),
        }
    }
}

fn int(operand: i32) -> Value {
    Value::Int(operand.into())
}
