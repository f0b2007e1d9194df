//! Modules: the one kind of value that is shared instead of copied.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Keys, Map, Text, Value};
use crate::error::Result;

/// The file-level variables of a whole program that tasks or importers can reach.
pub(crate) type Globals = Rc<[RefCell<Value>]>;

/// A live view of one file's exports.
pub(crate) struct Module {
    pub(crate) names: Rc<Keys>,
    /// For each name, its global, and whether it is a task.
    pub(crate) exports: Vec<(usize, bool)>,
    pub(crate) globals: Globals,
}

impl Module {
    pub(crate) fn is_empty(&self) -> bool {
        self.exports.is_empty()
    }

    /// An export as it is now.
    pub(crate) fn get(&self, name: &Text) -> Option<Value> {
        self.value_at(self.names.position(name)?)
    }

    /// The variable that a `set` of this export writes.
    pub(crate) fn writable(&self, name: &Text) -> Result<&RefCell<Value>> {
        let export = self.names.position(name).and_then(|at| self.exports.get(at));
        match export.and_then(|&(global, is_task)| Some((self.globals.get(global)?, is_task))) {
            Some((variable, false)) => Ok(variable),
            Some((_, true)) => fail!("Cannot set '{name}': it is a task of the module"),
            None => fail!("Cannot set '{name}': the module does not export it"),
        }
    }

    pub(crate) fn snapshot(&self) -> Map {
        let names = self.names.names().iter().enumerate();
        names.filter_map(|(at, name)| Some((name.clone(), self.value_at(at)?))).collect()
    }

    /// An export inside a branch that did not run has no value.
    fn value_at(&self, position: usize) -> Option<Value> {
        let (global, _) = self.exports.get(position)?;
        let value = self.globals.get(*global)?.borrow();
        (!matches!(*value, Value::Unbound)).then(|| value.clone())
    }
}
