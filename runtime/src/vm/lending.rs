//! `set P to f(first, …)`, where `first` may be the very value that `P` holds.
//!
//! The place would keep that value shared, and `f` would copy it. So the place lends it: it holds
//! `nothing` while `f` runs. No code of the program runs in between, so none can see that.
//!
//! Invariant: `f` leaves its first operand as it was when it fails, and the place gets it back.

use synsema_bytecode::catalog::Builtin;
use synsema_bytecode::code::{Change, Registers};

use super::Vm;
use super::change::add_to;
use super::unwind::damaged;
use super::window::clear;
use crate::error::Result;
use crate::value::Value;
use crate::{builtins, ops};

impl Vm<'_> {
    pub(super) fn store_call(
        &mut self,
        path: u32,
        builtin: Builtin,
        arguments: Registers,
    ) -> Result<()> {
        self.meter.step()?;
        self.store_computed(path, arguments, |arguments| {
            builtins::call_in_place(builtin, arguments).ok_or_else(damaged)?
        })
    }

    pub(super) fn store_concat(&mut self, path: u32, parts: Registers) -> Result<()> {
        self.store_computed(path, parts, ops::concat_in_place)
    }

    pub(super) fn store_sum(&mut self, path: u32, operands: Registers) -> Result<()> {
        self.store_computed(path, operands, |operands| {
            let (first, rest) = operands.split_first_mut().ok_or_else(damaged)?;
            add_to(first, rest)?;
            Ok(first.take())
        })
    }

    fn store_computed(
        &mut self,
        path: u32,
        operands: Registers,
        compute: impl FnOnce(&mut [Value]) -> Result<Value>,
    ) -> Result<()> {
        let first = Registers { start: operands.start, count: 1 };
        let is_lent = self.lend(path, first);
        self.spare_a_copy_of(operands);
        match compute(self.registers(operands)) {
            Ok(value) => {
                clear(self.registers(operands));
                self.register_mut(first.start).set(value);
                self.store(path, Change::Replace, first)
            }
            Err(error) => {
                if is_lent {
                    self.store(path, Change::Replace, first)?;
                }
                Err(error)
            }
        }
    }

    /// Empties the place if it holds the value in `first`.
    fn lend(&mut self, path: u32, first: Registers) -> bool {
        // A place that cannot be read or written lends nothing. The last store says what is wrong.
        let value = self.register(first.start);
        if value.is_scalar() || !self.read_path(path).is_ok_and(|held| held.is(value)) {
            return false;
        }
        let value = self.register_mut(first.start).take();
        let is_lent = self.store(path, Change::Replace, first).is_ok();
        self.register_mut(first.start).set(value);
        is_lent
    }
}
