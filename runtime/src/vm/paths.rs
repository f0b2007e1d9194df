//! Following a path such as `a.b[i].c`, when every step is there and nothing has to be copied.
//!
//! Invariant: no container on the way is held, since a stray reference would make a write copy it.

use synsema_bytecode::code::{Change, Path, Registers, Root, Step};

use super::access::{find, find_field, position_of};
use super::change::apply;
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
    let borrowed;
    let mut value = match path.root {
        Root::Register(root) => &r[root],
        Root::Global(global) => {
            borrowed = tables.global(global).borrow();
            &*borrowed
        }
        Root::Cell(cell) => {
            let Value::Cell(cell) = &r[cell] else { return None };
            borrowed = cell.borrow();
            &*borrowed
        }
    };
    for &step in &path.steps {
        value = match step {
            Step::Field(name) => find_field(value, tables.literal(name))?,
            Step::Index(key) => find(value, &r[key])?,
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
    let cell;
    let variable = match path.root {
        // It is taken out for the walk, which leaves the registers free for keys and operands.
        Root::Register(register) => {
            let mut root = r[register].take();
            let written = write_in(tables, &mut root, &path.steps, change, operands, r);
            r[register].set(root);
            return written;
        }
        Root::Global(global) => tables.global(global),
        Root::Cell(register) => {
            let Value::Cell(held) = &r[register] else { return Ok(false) };
            cell = held.clone();
            &*cell
        }
    };
    write_in(tables, &mut variable.borrow_mut(), &path.steps, change, operands, r)
}

#[inline(always)]
fn write_in<const SIZE: usize>(
    tables: &Tables,
    root: &mut Value,
    steps: &[Step],
    change: Change,
    operands: Registers,
    r: &mut Window<SIZE>,
) -> Result<bool> {
    let Some(place) = place(tables, root, steps, r) else { return Ok(false) };
    apply(change, place, r.run(operands), false)
}

#[inline(always)]
fn place<'a, const SIZE: usize>(
    tables: &Tables,
    mut place: &'a mut Value,
    steps: &[Step],
    r: &Window<SIZE>,
) -> Option<&'a mut Value> {
    for &step in steps {
        let position = match (step, &*place) {
            (Step::Field(name), Value::Map(map)) => tables.literal(name).position_in(map)?,
            (Step::Field(_), _) => return None,
            (Step::Index(key), container) => position_of(container, &r[key])?,
        };
        place = place.parts_mut()?.get_mut(position)?;
    }
    Some(place)
}
