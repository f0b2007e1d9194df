//! Variables that closures share.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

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

    pub(super) fn live(&self) -> impl Iterator<Item = Rc<RefCell<Value>>> {
        self.0.iter().filter_map(Weak::upgrade)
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
