//! Writing a variable, or a place inside one.
//!
//! Invariant: a write that fails leaves the place as it was, and one that succeeds copies only the
//! containers on its path that something else still holds.

use std::cell::RefCell;
use std::rc::Rc;

use synsema_bytecode::code::{Change, Register, Registers, Root, Source};

use super::Vm;
use super::access::{no_key, position};
use super::change::{append_to, apply};
use super::leftovers::is_costly_to_write;
use super::linking::{Path, Step};
use super::tables::Tables;
use super::unwind::damaged;
use crate::error::Result;
use crate::ops;
use crate::value::{Module, Text, Value};

/// How a walk down a path ended.
enum Walk {
    Done,
    /// It stopped before a costly copy, which a sweep of the registers may spare.
    Shared,
    /// The path goes on in a module's variable, with this many steps left.
    IntoModule(Rc<Module>, Text, usize),
}

/// One write, and what it needs on the way.
struct Write<'a> {
    tables: &'a Tables<'a>,
    registers: &'a mut [Value],
    change: Change,
    operands: Registers,
    may_copy: bool,
}

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn store(&mut self, path: u32, change: Change, operands: Registers) -> Result<()> {
        let Path { root, steps } = self.tables.path(path);
        let written = self.write(*root, steps, change, operands);
        // These two stand for a read, a sum and a write, and the first of those to fail is reported.
        if written.is_err() && matches!(change, Change::Append | Change::Add) {
            let mut value = self.read_path(path)?;
            apply(change, &mut value, self.registers(operands), true)?;
        }
        written
    }

    /// The register's value is spent.
    pub(super) fn store_difference(&mut self, path: u32, right: Registers) -> Result<()> {
        let difference = ops::subtract(&self.read_path(path)?, self.register(right.start))?;
        self.register_mut(right.start).set(difference);
        self.store(path, Change::Replace, right)
    }

    pub(super) fn set_index(
        &mut self,
        object: Register,
        index: Register,
        from: Source,
    ) -> Result<()> {
        let value = self.source(from);
        let index = self.register(index).clone();
        self.set_one(object, &index, value)
    }

    pub(super) fn set_field(&mut self, object: Register, field: u32, from: Source) -> Result<()> {
        let value = self.source(from);
        self.set_one(object, &self.tables.text(field).clone().into(), value)
    }

    #[inline(always)]
    fn set_one(&mut self, object: Register, index: &Value, value: Value) -> Result<()> {
        match self.for_writing(object) {
            Value::Module(module) => {
                module.writable(&ops::map_key(index)?)?.replace(value).discard()
            }
            object => slot(object, index, true)?.set(value),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn push(&mut self, list: Register, item: Value) -> Result<()> {
        append_to(self.for_writing(list), item)
    }

    /// `+` on anything but plain numbers.
    #[inline(never)]
    pub(super) fn add(&mut self, to: Register, left: Source, right: Register) -> Result<()> {
        let right = self.register(right).clone();
        if to == left.register() {
            return ops::add_assign(self.for_writing(to), &right);
        }
        let left = match left.is_last_use() {
            true => self.for_writing(left.register()).take(),
            false => self.register(left.register()).clone(),
        };
        let sum = ops::add(left, &right)?;
        self.register_mut(to).set(sum);
        Ok(())
    }

    #[inline(always)]
    fn for_writing(&mut self, register: Register) -> &mut Value {
        if is_costly_to_write(self.register(register)) {
            self.release_leftovers();
        }
        self.register_mut(register)
    }

    #[inline(always)]
    fn write(
        &mut self,
        root: Root,
        steps: &[Step],
        change: Change,
        operands: Registers,
    ) -> Result<()> {
        let mut may_copy = false;
        let mut steps = steps;
        let mut export: Option<(Rc<Module>, Text)> = None;
        loop {
            let registers = self.stack.get_mut(self.frame.base()..).unwrap_or_default();
            let mut write = Write { tables: self.tables, registers, change, operands, may_copy };
            let walk = match &export {
                None => write.through_root(root, steps),
                Some((module, name)) => write.through_variable(module.writable(name)?, steps),
            };
            match walk? {
                Walk::Done => return Ok(()),
                Walk::Shared => {
                    self.release_leftovers();
                    may_copy = true;
                }
                Walk::IntoModule(module, name, left) => {
                    steps = steps.get(steps.len() - left..).unwrap_or_default();
                    export = Some((module, name));
                }
            }
        }
    }
}

impl Write<'_> {
    /// The root's value is taken out for the walk, and put back however that ends.
    #[inline(always)]
    fn through_root(&mut self, root: Root, steps: &[Step]) -> Result<Walk> {
        let (cell, variable);
        match root {
            Root::Register(register) => {
                let mut value = self.register(register)?.take();
                let walk = self.walk(&mut value, steps);
                self.register(register)?.set(value);
                return walk;
            }
            Root::Global(global) => variable = self.tables.global(global),
            Root::Cell(register) => {
                let Value::Cell(held) = self.register(register)? else { return Err(damaged()) };
                cell = held.clone();
                variable = &cell;
            }
        }
        self.through_variable(variable, steps)
    }

    #[inline(always)]
    fn through_variable(&mut self, variable: &RefCell<Value>, steps: &[Step]) -> Result<Walk> {
        let mut value = variable.take();
        let walk = self.walk(&mut value, steps);
        variable.replace(value).discard();
        walk
    }

    fn walk(&mut self, mut place: &mut Value, steps: &[Step]) -> Result<Walk> {
        let mut steps = steps.iter();
        while let Some(step) = steps.next() {
            if !self.may_copy && is_costly_to_write(place) {
                return Ok(Walk::Shared);
            }
            if let Value::Module(module) = place {
                let name = ops::map_key(&self.key(step)?)?;
                return Ok(Walk::IntoModule(module.clone(), name, steps.len()));
            }
            let may_add = steps.len() == 0 && self.change == Change::Replace;
            place = slot(place, &self.key(step)?, may_add)?;
        }
        let operands = self.registers.get_mut(self.operands.range()).ok_or_else(damaged)?;
        Ok(match apply(self.change, place, operands, self.may_copy)? {
            true => Walk::Done,
            false => Walk::Shared,
        })
    }

    #[inline(always)]
    fn key(&mut self, step: &Step) -> Result<Value> {
        Ok(match step {
            Step::Field(name) => name.text.clone().into(),
            Step::Index(register) => self.register(*register)?.clone(),
        })
    }

    #[inline(always)]
    fn register(&mut self, register: Register) -> Result<&mut Value> {
        self.registers.get_mut(usize::from(register)).ok_or_else(damaged)
    }
}

/// The item or entry that an index names, in a container that nothing else holds.
#[inline]
fn slot<'a>(container: &'a mut Value, index: &Value, may_add: bool) -> Result<&'a mut Value> {
    let slot = match container {
        Value::List(list) => {
            let position = position(index, list.len())?;
            list.make_mut().get_mut(position)
        }
        Value::Map(map) => {
            let key = ops::map_key(index)?;
            let position = match map.slot_of(&key) {
                Some(position) => position,
                None if may_add => map.push(key, Value::Nothing),
                None => return Err(no_key(&key)),
            };
            map.slots_mut().get_mut(position)
        }
        other => {
            fail!("Cannot set a part of {}: only lists and maps change in place", other.type_name())
        }
    };
    slot.ok_or_else(damaged)
}
