//! Following a path such as `a.b[i].c`, when every step is there and nothing has to be copied.
//!
//! Invariant: no container on the way is held, since a stray reference would make a write copy it.

use std::hint::cold_path;

use synsema_bytecode::code::{Change, Register, Registers, Root};

use super::access::{find, find_field, position_of};
use super::change::apply;
use super::linking::{Path, Step};
use super::tables::Tables;
use super::window::Window;
use crate::error::Result;
use crate::value::Value;

/// The value at the end of the path. [`Vm::read_path`](super::Vm::read_path) knows the other cases.
#[inline(never)]
pub(super) fn read<const SIZE: usize>(
    tables: &Tables,
    path: &Path,
    r: &Window<SIZE>,
) -> Option<Value> {
    let variable = match path.root {
        Root::Register(root) => return read_in(&r[root], &path.steps, r),
        Root::Global(global) => tables.global(global),
        Root::Cell(cell) => {
            let Value::Cell(cell) = &r[cell] else { return None };
            cell
        }
    };
    let root = variable.borrow();
    // Most modules are named by a global, and only for one of their exports.
    if let Value::Module(module) = &*root
        && let [Step::Field(name), steps @ ..] = &*path.steps
    {
        cold_path();
        return read_in(&module.get(&name.text)?, steps, r);
    }
    read_in(&root, &path.steps, r)
}

#[inline(always)]
fn read_in<const SIZE: usize>(
    mut value: &Value,
    steps: &[Step],
    r: &Window<SIZE>,
) -> Option<Value> {
    for step in steps {
        value = match step {
            Step::Field(name) => find_field(value, name)?,
            Step::Index(key) => find(value, &r[*key])?,
        };
    }
    Some(value.clone())
}

/// Makes the change, or gives `false` and leaves it to [`Vm::store`](super::Vm::store).
#[inline(never)]
pub(super) fn write<const SIZE: usize>(
    tables: &Tables,
    path: &Path,
    change: Change,
    operands: Registers,
    r: &mut Window<SIZE>,
) -> Result<bool> {
    with_place(
        tables,
        path,
        r,
        #[inline(always)]
        |place, r| apply(change, place, r.run(operands), false),
    )
}

/// Subtracts a plain number from one of its own kind, or gives `false` and changes nothing.
#[inline(never)]
pub(super) fn subtract<const SIZE: usize>(
    tables: &Tables,
    path: &Path,
    right: Register,
    r: &mut Window<SIZE>,
) -> Result<bool> {
    with_place(tables, path, r, |place, r| {
        let difference = match (&*place, &r[right]) {
            (Value::Int(left), Value::Int(right)) if let Some(it) = left.checked_sub(*right) => {
                it.into()
            }
            (Value::Float(left), Value::Float(right)) => (left.get() - right.get()).into(),
            _ => return Ok(false),
        };
        place.set(difference);
        Ok(true)
    })
}

/// Runs `change` on the place, or gives `false` if the place is missing or shared.
#[inline(always)]
fn with_place<const SIZE: usize>(
    tables: &Tables,
    path: &Path,
    r: &mut Window<SIZE>,
    change: impl FnOnce(&mut Value, &mut Window<SIZE>) -> Result<bool>,
) -> Result<bool> {
    let cell;
    let variable = match path.root {
        // It is taken out for the walk, which leaves the registers free for keys and operands.
        Root::Register(register) => {
            let mut root = r[register].take();
            let changed = match place(&mut root, &path.steps, r) {
                Some(place) => change(place, r),
                None => Ok(false),
            };
            r[register].set(root);
            return changed;
        }
        Root::Global(global) => tables.global(global),
        Root::Cell(register) => {
            let Value::Cell(held) = &r[register] else { return Ok(false) };
            cell = held.clone();
            &*cell
        }
    };
    match place(&mut variable.borrow_mut(), &path.steps, r) {
        Some(place) => change(place, r),
        None => Ok(false),
    }
}

#[inline(always)]
fn place<'a, const SIZE: usize>(
    mut place: &'a mut Value,
    steps: &[Step],
    r: &Window<SIZE>,
) -> Option<&'a mut Value> {
    for step in steps {
        let position = match (step, &*place) {
            (Step::Field(name), Value::Map(map)) => name.position_in(map)?,
            (Step::Field(_), _) => return None,
            (Step::Index(key), container) => position_of(container, &r[*key])?,
        };
        place = place.parts_mut()?.get_mut(position)?;
    }
    Some(place)
}
