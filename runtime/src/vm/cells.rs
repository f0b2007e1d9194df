//! Variables that closures share.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::Vm;
use crate::value::{Cell, Value};

/// Every cell that is still in use.
#[derive(Default)]
pub(super) struct Cells(Vec<Weak<RefCell<Value>>>);

impl Cells {
    pub(super) fn new_cell(&mut self, value: Value) -> Cell {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|cell| cell.strong_count() > 0);
            // Room for as many again keeps the cost of these sweeps constant for each cell.
            self.0.reserve(self.0.len().max(32));
        }
        let cell = Cell::new(value);
        self.0.push(cell.downgrade());
        cell
    }

    pub(super) fn empty(&mut self) {
        self.live().for_each(|cell| drop(cell.take()));
    }

    fn live(&self) -> impl Iterator<Item = Rc<RefCell<Value>>> {
        self.0.iter().filter_map(Weak::upgrade)
    }
}

impl Vm<'_> {
    /// Runs `body`, then undoes every `set` of a variable that existed before it.
    pub(crate) fn isolated<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let cells: Vec<_> = self.cells.live().collect();
        let variables = cells.iter().map(|cell| &**cell).chain(self.tables.globals.iter());
        let before: Vec<_> = variables.map(|each| (each, each.borrow().clone())).collect();
        let result = body(self);
        for (variable, value) in before {
            // A module that `body` was the first to use keeps its variables.
            if !matches!(value, Value::Unbound) {
                variable.replace(value);
            }
        }
        result
    }
}

#[inline(always)]
pub(super) fn captured(closure: &Value, capture: u16) -> &Value {
    match closure {
        Value::Closure(closure) => closure.captures().get(usize::from(capture)),
        _ => None,
    }
    .unwrap_or(&Value::Nothing)
}

#[inline(always)]
pub(super) fn read_cell(cell: &Value) -> Value {
    if let Value::Cell(cell) = cell { cell.borrow().clone() } else { Value::Nothing }
}

#[inline(always)]
pub(super) fn write_cell(cell: &Value, value: Value) {
    if let Value::Cell(cell) = cell {
        cell.replace(value).discard();
    }
}
