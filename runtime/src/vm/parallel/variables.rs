//! An item's copies of the variables.
//!
//! The copies are swapped into the variables themselves while the item computes, so reading or
//! setting a variable costs the instruction loop nothing extra.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use crate::value::{Globals, Value};
use crate::vm::Vm;

/// The variables that have a value when `parallel_map` is called.
pub(super) struct Snapshot {
    globals: Globals,
    values: Vec<(Variable, Value)>,
}

enum Variable {
    Global(usize),
    Cell(Rc<RefCell<Value>>),
}

impl Snapshot {
    pub(super) fn of(vm: &Vm) -> Self {
        let globals = Rc::clone(&vm.tables.globals);
        let mut values = Vec::new();
        for (position, global) in globals.iter().enumerate() {
            values.push((Variable::Global(position), global.borrow().clone()));
        }
        for cell in vm.cells.live() {
            let value = cell.borrow().clone();
            values.push((Variable::Cell(cell), value));
        }
        // A module that an item is the first to use keeps its variables.
        values.retain(|(_, value)| !matches!(value, Value::Unbound));
        Self { globals, values }
    }

    fn find<'a>(&'a self, variable: &'a Variable) -> Option<&'a RefCell<Value>> {
        match variable {
            Variable::Global(position) => self.globals.get(*position),
            Variable::Cell(cell) => Some(cell),
        }
    }
}

/// A second value for each variable of a snapshot.
pub(super) struct Copies {
    snapshot: Rc<Snapshot>,
    values: Vec<Value>,
}

impl Copies {
    pub(super) fn of(snapshot: &Rc<Snapshot>) -> Self {
        let values = snapshot.values.iter().map(|(_, value)| value.clone()).collect();
        Self { snapshot: Rc::clone(snapshot), values }
    }

    /// Exchanges these values with those in the variables.
    pub(super) fn swap(&mut self) {
        for ((variable, _), value) in self.snapshot.values.iter().zip(&mut self.values) {
            if let Some(variable) = self.snapshot.find(variable) {
                mem::swap(&mut *variable.borrow_mut(), value);
            }
        }
    }
}
